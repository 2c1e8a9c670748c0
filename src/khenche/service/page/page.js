// The front page. Whatever comes from a user is set as text, never as markup.

import { EXAMPLES, WORDS } from "./words.js";

const $ = (id) => document.getElementById(id);
const fileOptions = $("file-options").elements;
const state = {
  language: localStorage.getItem("khenche-language") === "en" ? "en" : "vi",
  key: "",
  model: { domains: {} },
  review: null,
  file: null,
  skipBadRows: false,
};
const words = () => WORDS[state.language];
const domainName = (domain) => words().domains[domain] ?? domain;
const number = (value, options) => value.toLocaleString(state.language, options);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fillSelect(select, unchosen, values, label = String) {
  const chosen = select.value;
  select.replaceChildren(new Option(unchosen, ""));
  for (const value of values) select.add(new Option(label(value), value, false, value === chosen));
  select.closest("label").hidden = values.length < 2;
}

// Gives the reply's fields and status, which is 0 if the server could not be reached.
async function call(path, body, type) {
  const headers = { Authorization: `Bearer ${state.key}`, ...(type && { "Content-Type": type }) };
  try {
    const response = await fetch(path, { method: body ? "POST" : "GET", headers, body });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0 };
  }
}

function showError(place, reply) {
  place.hidden = !reply || reply.status === 200;
  if (place.hidden) return;
  // The cure that the message names is an option of the command line. Here it is a menu.
  if (reply.columns?.length > 1 && reply.detail.includes("--column")) {
    return place.replaceChildren(words().whichColumn);
  }
  const { offline, wrongKey, tooLarge, busy, failed } = words();
  const cause = { 0: offline, 401: wrongKey, 413: tooLarge, 503: busy }[reply.status] ?? failed;
  const detail = [413, 422].includes(reply.status) ? reply.detail : "";
  place.replaceChildren(element("strong", {}, cause), " ", element("span", { lang: "en" }, detail));
}

// One review

async function analyzeReview() {
  const text = $("review").value;
  if (!text.trim()) return;
  const review = (state.review = { text });
  const request = { texts: [text], domain: $("review-domain").value || "auto" };
  review.reply = await call("analyze", JSON.stringify(request), "application/json");
  showReview();
}

function showReview() {
  const { text, reply } = state.review ?? {};
  showError($("review-error"), reply);
  const result = reply?.results?.[0];
  $("result").hidden = !result;
  if (!result) return;

  const say = words();
  const { polarity, confidence, predicted_rating: rating, domain } = result;
  const names = state.model.aspect_names[state.language][domain];
  Object.assign($("polarity"), { className: `badge ${polarity}`, hidden: !polarity });
  $("polarity").textContent = say.polarities[polarity];
  const details = [
    domainName(domain),
    confidence && say.confidence(number(confidence, { style: "percent" })),
    rating && say.rating(number(rating, { maximumFractionDigits: 1 })),
    result.spam_probability > 0.5 && say.spam,
  ];
  $("details").textContent = details.filter(Boolean).join(" · ");
  $("highlighted").replaceChildren(...highlighted(text, result.opinions, names));
  const items = result.opinions.map((opinion) =>
    element(
      "li",
      {},
      element("span", { className: `badge ${opinion.polarity}` }, say.opinions[opinion.polarity]),
      element("strong", {}, names[opinion.aspect]),
      opinion.evidence ? element("q", { lang: "vi" }, opinion.evidence) : "",
    ),
  );
  $("opinions").replaceChildren(...(items.length ? items : [say.noOpinions]));
}

function highlighted(text, opinions, names) {
  // Offsets count code points, and a JavaScript string counts an emoji twice.
  const characters = Array.from(text);
  const edges = opinions.flatMap(({ start, end }) => [start ?? 0, end ?? 0]);
  const cuts = [...new Set([0, characters.length, ...edges])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((left, index) => {
    const passage = characters.slice(left, cuts[index + 1]).join("");
    const here = opinions.filter(({ start, end }) => start <= left && left < end);
    if (!here.length) return passage;
    const agreed = here.every(({ polarity }) => polarity === here[0].polarity);
    const title = here.map(({ aspect }) => names[aspect]).join(", ");
    return element("mark", { className: agreed ? here[0].polarity : "neutral", title }, passage);
  });
}

// A file

function chooseFile(content) {
  if (!content || $("file").disabled) return;
  for (const select of fileOptions) select.value = "";
  state.skipBadRows = false;
  analyzeFile(content);
}

async function analyzeFile(content) {
  const query = new URLSearchParams({ name: content.name, lang: state.language });
  for (const { name, value } of fileOptions) if (value) query.set(name, value);
  if (state.skipBadRows) query.set("skip_bad_rows", true);
  const file = (state.file = { content });
  showFile();
  file.reply = await call(`report?${query}`, content, "application/octet-stream");
  if (file === state.file) showFile();
}

function showFile() {
  const { content, reply } = state.file;
  const say = words();
  const done = reply?.status === 200;
  for (const control of [$("file"), ...fileOptions]) control.disabled = !reply;
  $("file-progress").hidden = Boolean(reply);
  $("downloads").hidden = $("preview").hidden = !done;
  $("file-status").textContent = reply ? content.name : say.working(content.name);
  $("file-notes").replaceChildren(...(reply?.notes ?? []).map((note) => element("li", {}, note)));
  showError($("file-error"), reply);
  $("skip").hidden = !reply?.detail?.includes("--skip-bad-rows");
  if (!reply) return;

  const { sheets = [], columns = [] } = reply;
  $("file-options").hidden = !done && sheets.length < 2 && columns.length < 2;
  fillSelect(fileOptions.sheet, say.automatic, sheets);
  fillSelect(fileOptions.column, say.automatic, columns);
  fillSelect(fileOptions.group_by, say.none, columns);
  if (!done) return;

  const domain = domainName(reply.domain).toLowerCase();
  $("file-status").textContent = say.done(content.name, number(reply.rows), reply.column, domain);
  const skipped = reply.skipped_lines;
  if (skipped.length) {
    const lines = skipped.slice(0, 10).join(", ") + (skipped.length > 10 ? ", …" : "");
    $("file-status").append(" ", say.skipped(number(skipped.length), lines));
  }
  const stem = content.name.replace(/\.[^.]*$/, "");
  const workbook = Uint8Array.from(atob(reply.workbook), (byte) => byte.charCodeAt(0));
  offer($("report-link"), reply.report, `${stem}-khenche.html`);
  offer($("workbook-link"), workbook, `${stem}-khenche.xlsx`);
  const frame = element("iframe", { src: "viewer", title: say.report });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(reply.report, "*"), {
    once: true,
  });
  $("preview").replaceChildren(frame);
}

function offer(link, content, name) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
}

// The page

function showPage() {
  const say = words();
  document.documentElement.lang = state.language;
  for (const place of document.querySelectorAll("[data-say]")) {
    place.textContent = say[place.dataset.say];
  }
  for (const button of document.querySelectorAll("[data-language]")) {
    button.ariaPressed = button.dataset.language === state.language;
  }
  $("review").placeholder = say.placeholder;
  const domains = Object.keys(state.model.domains);
  fillSelect($("review-domain"), say.domains.auto, domains, domainName);
  fillSelect(fileOptions.domain, say.domains.auto, domains, domainName);
  const examples = domains.filter((domain) => Object.hasOwn(EXAMPLES, domain)).map(exampleButton);
  $("examples").replaceChildren($("examples").firstElementChild, ...examples);
  $("examples").hidden = !examples.length;
  showReview();
}

function exampleButton(domain) {
  const onclick = () => {
    $("review").value = EXAMPLES[domain];
    $("review-domain").value = "";
    analyzeReview();
  };
  return element("button", { type: "button", onclick }, domainName(domain));
}

async function connect() {
  const reply = await call("domains");
  const locked = reply.status === 401;
  $("key-form").hidden = !locked;
  $("tools").hidden = locked;
  showError($("page-error"), locked && !state.key ? null : reply);
  if (reply.status === 200) state.model = reply;
  showPage();
}

function on(target, type, act) {
  target.addEventListener(type, (event) => {
    event.preventDefault();
    act(event);
  });
}

for (const button of document.querySelectorAll("[data-language]")) {
  on(button, "click", () => {
    if (state.language === button.dataset.language) return;
    localStorage.setItem("khenche-language", (state.language = button.dataset.language));
    showPage();
    if (state.file) analyzeFile(state.file.content);
  });
}
on($("key-form"), "submit", () => {
  state.key = $("key").value.trim();
  connect();
});
on($("review-form"), "submit", analyzeReview);
on($("review-domain"), "change", analyzeReview);
on($("file"), "change", ({ target }) => {
  chooseFile(target.files[0]);
  // So that the same file, once corrected, can be chosen again.
  target.value = "";
});
on($("file-options"), "change", ({ target }) => {
  if (target.name === "sheet") fileOptions.column.value = fileOptions.group_by.value = "";
  analyzeFile(state.file.content);
});
on($("skip"), "click", () => {
  state.skipBadRows = true;
  analyzeFile(state.file.content);
});
// A file may land anywhere on the page. Dragged text is left to the browser.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("ready", type === "dragover");
    if (type === "drop") chooseFile(event.dataTransfer.files[0]);
  });
}

showPage();
connect();
