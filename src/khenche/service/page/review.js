// One pasted review, with its remarks marked.
import { byId, language, make } from "../common/common.js";
import { domainName, fillDomains } from "./menus.js";
import { showProblem } from "./problems.js";
import { call, model } from "./server.js";
import { EXAMPLES, say } from "./words.js";

let shown = null;
let problem = null;
let latest = null;

async function analyze() {
  const json = (latest = { texts: [byId("review").value], domain: byId("review-domain").value || "auto" });
  try {
    const { results } = await (await call("analyze", { method: "POST", json }, analyze)).json();
    if (json !== latest) return;
    [shown, problem] = [{ ...results[0], text: json.texts[0] }, null];
  } catch (refusal) {
    problem = { ...refusal, retry: analyze };
  }
  drawReview();
  if (problem?.status !== 401) byId(problem ? "review-error" : "result").scrollIntoView({ block: "nearest" });
}

export function drawReview() {
  byId("review").placeholder = say("placeholder");
  fillDomains(byId("review-domain"));
  const examples = Object.keys(EXAMPLES).filter((domain) => domain in model.domains);
  if (byId("examples").lang !== language() || byId("examples").childElementCount !== examples.length + 1) {
    byId("examples").replaceChildren(byId("examples").firstElementChild, ...examples.map(exampleButton));
  }
  Object.assign(byId("examples"), { hidden: !examples.length, lang: language() });
  showProblem(byId("review-error"), problem);
  byId("result").hidden = !shown;
  if (shown) drawResult(shown);
}

function exampleButton(domain) {
  const onclick = () => {
    byId("review").value = EXAMPLES[domain];
    byId("review-domain").value = "";
  };
  return make("button", { onclick }, domainName(domain));
}

function drawResult({ text, polarity, confidence, predicted_rating: rating, spam_probability: spam, domain, remarks, opinions }) {
  Object.assign(byId("polarity"), { className: `chip ${polarity}`, hidden: !polarity, textContent: say(polarity) });
  const details = [
    domainName(domain),
    confidence && say("confidence", { percent: Math.round(100 * confidence) }),
    rating && say("rating", { stars: Math.round(10 * rating) / 10 }),
    spam >= model.spam_threshold && say("spam"),
  ];
  byId("details").textContent = details.filter(Boolean).join(" · ");
  byId("highlighted").replaceChildren(...highlighted(text, remarks));

  const names = (aspects) => aspects.map((aspect) => model.aspect_names[language()][domain]?.[aspect] ?? aspect).join(", ");
  const item = (kind, title, more, evidence) =>
    make(
      "li",
      {},
      make("span", { className: `chip ${kind}` }, say(kind)),
      make("span", {}, make("strong", {}, title), more && ` · ${more}`, evidence ? make("q", { lang: "vi" }, evidence) : ""),
    );
  const remarked = new Set(remarks.flatMap(({ aspects }) => aspects));
  const items = [
    ...remarks.map(({ kind, target, aspects, evidence }) => item(kind, target ?? names(aspects), target ? names(aspects) : "", evidence)),
    // A campaign system gives verdicts without passages.
    ...opinions.filter(({ aspect }) => !remarked.has(aspect)).map((one) => item(one.polarity, names([one.aspect]), "")),
  ];
  byId("remarks").replaceChildren(...(items.length ? items : [say("noRemarks")]));
}

function highlighted(text, remarks) {
  // Offsets count code points, and a JavaScript string counts an emoji twice.
  const characters = Array.from(text);
  const cut = (start, end) => characters.slice(start, end).join("");
  const passages = remarks.flatMap(({ kind, start, end, target_start: from, target_end: to }, index) => {
    const hasTarget = from !== null && start <= from && to <= end;
    const words = hasTarget ? [cut(start, from), make("b", {}, cut(from, to)), cut(to, end)] : [cut(start, end)];
    return [cut(remarks[index - 1]?.end ?? 0, start), make("mark", { className: kind }, ...words)];
  });
  return [...passages, cut(remarks.at(-1)?.end ?? 0)];
}

byId("review-form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (byId("review").value.trim()) analyze();
});
