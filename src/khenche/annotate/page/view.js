// Draws the state. People's text is only ever added as text.
import { CHOICES, OVERALL, state } from "./state.js";
import { WORDS } from "./words.js";

export const byId = (id) => document.getElementById(id);
const say = (key) => WORDS[key]?.[state.lang === "vi" ? 0 : 1] ?? "";
const SIGNS = { positive: "+", negative: "−", neutral: "○" };

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function choiceButton(row, choice, ...children) {
  const button = make("button", choice, ...children);
  Object.assign(button.dataset, { row, choice });
  button.tabIndex = -1; // Arrows and digits reach these, without a hundred stops for Tab.
  return button;
}

// What changes only with the language.
export function drawFrame() {
  document.documentElement.lang = state.lang;
  for (const element of document.querySelectorAll("[data-words]")) element.textContent = say(element.dataset.words);
  for (const button of document.querySelectorAll("[data-lang]")) button.ariaPressed = button.dataset.lang === state.lang;
  if (!state.briefing) return;
  const { project, name, role, aspects, guideline } = state.briefing;
  const who = role === "adjudicator" ? [make("b", "", say(role))] : [make("b", "", name), ` · ${say(role)}`];
  byId("who").replaceChildren(`${project} · `, ...who);
  document.title = `${byId("who").textContent} · khenche`;
  byId("search").placeholder = byId("search").ariaLabel = say("search");
  byId("finder").hidden = byId("list").hidden = !aspects.length;
  byId("aspects").className = aspects.length > 12 ? "many" : "";
  byId("aspects").replaceChildren(...aspects.map(aspectRow));

  const inKeyOrder = [...CHOICES.slice(1), CHOICES[0]];
  const buttons = inKeyOrder.map((one) => choiceButton(OVERALL, one, make("kbd", "", CHOICES.indexOf(one)), say(one)));
  byId("overall").replaceChildren(byId("overall-name"), ...buttons);
  byId("rules").textContent = guideline;
  byId("meanings").replaceChildren(
    ...inKeyOrder.flatMap((one) => [make("dt", one, say(one)), make("dd", "", say(`${one}Means`))]),
    ...aspects.filter((one) => one.note).flatMap((one) => [make("dt", "", one.names[state.lang]), make("dd", "", one.note)]),
  );
  const keys = aspects.length
    ? [["a–z", "keyFind"], ["1 2 3", "keyChoose"], ["0", "keyClear"], ["↑ ↓", "keyMove"]]
    : [["1 2 3", "keyInstant"], ["0", "keyUseless"]];
  if (role !== "annotator") keys.push(["← →", "keyOthers"]);
  keys.push(["PgDn", "keyScroll"]);
  const caps = (names) => names.split(" ").map((key) => make("kbd", "", key));
  byId("keys").replaceChildren(...keys.flatMap(([names, does]) => [make("dt", "", ...caps(names)), make("dd", "", say(does))]));
}

function aspectRow({ id, names, note }) {
  const buttons = Object.entries(SIGNS).map(([choice, sign]) =>
    Object.assign(choiceButton(id, choice, sign), { ariaLabel: say(choice), title: say(choice) }),
  );
  const row = make("div", "aspect", make("span", "", names[state.lang]), ...buttons);
  row.dataset.aspect = id;
  return Object.assign(row, { role: "group", ariaLabel: names[state.lang], title: `${names[state.lang]}\n${note || id}` });
}

export function draw() {
  const { desk, problem, detail, saved } = state;
  byId("problem").replaceChildren(...(problem ? [say(problem), make("small", "", detail)] : []));
  Object.assign(byId("saved"), { textContent: say(saved), className: saved });
  document.body.ariaBusy = state.busy;
  byId("workspace").hidden = byId("tally").hidden = !desk;
  if (!desk) return;
  Object.assign(byId("bar"), { max: desk.total || 1, value: desk.done });
  byId("count").textContent = [desk.done, desk.total].map((n) => n.toLocaleString(state.lang)).join(" / ");
  byId("undo").disabled = !desk.last && !state.earlierDrafts.length;
  for (const id of ["reading", "form", "save", "chosen"]) byId(id).hidden = !desk.review;
  byId("empty").hidden = Boolean(desk.review);
  byId("empty").firstChild.textContent = say("nothingLeft");
  byId("empty").lastChild.textContent = say("moreMayCome");
  if (desk.review) drawReview(desk.review);
}

function drawReview({ text, suggestion, others }) {
  const { draft, cursor, matches, briefing } = state;
  if (byId("text").textContent !== text) Object.assign(byId("text"), { textContent: text, scrollTop: 0 });
  byId("suggested").hidden = !suggestion;
  const labels = others.map(([, label]) => label);
  byId("others").replaceChildren(
    ...others.map(([name, label], index) => {
      const button = make("button", "", make("b", "", name), make("span", "chips", ...chips(label, labels)));
      Object.assign(button, { tabIndex: -1 }).dataset.other = index;
      return make("li", "", button);
    }),
  );
  for (const button of document.querySelectorAll("[data-choice]")) {
    const { row, choice } = button.dataset;
    button.ariaPressed = choice === (row === OVERALL ? draft.polarity : draft.aspects[row]);
  }
  byId("overall").className = cursor === OVERALL && briefing.aspects.length ? "current" : "";
  for (const row of byId("aspects").children) {
    const id = row.dataset.aspect;
    row.className = `aspect ${draft.aspects[id] ?? ""}`;
    row.classList.toggle("current", id === cursor);
    row.classList.toggle("unmatched", Boolean(matches && !matches.includes(id)));
    row.classList.toggle("disputed", new Set(labels.map((label) => label.aspects[id])).size > 1);
  }
  const aspect = briefing.aspects.find(({ id }) => id === cursor);
  const about = aspect && [aspect.names[state.lang], aspect.note].filter(Boolean).join(": ");
  Object.assign(byId("hint"), { textContent: say(state.hint) || (about ?? ""), className: state.hint && "warning" });
  byId("chosen").replaceChildren(...(briefing.aspects.length ? chips(draft, []) : []));
  document.querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

// A label in short. Its parts that not all of `labels` share stand out.
function chips(label, labels) {
  const chip = (read, words) => {
    const differs = labels.some((other) => read(other) !== read(label));
    return read(label) ? [make("span", `chip ${read(label)} ${differs ? "differs" : ""}`, words)] : [];
  };
  return [
    ...chip((one) => one.polarity, say(label.polarity)),
    ...state.briefing.aspects.flatMap(({ id, names }) =>
      chip((one) => one.aspects[id], `${SIGNS[label.aspects[id]]} ${names[state.lang]}`),
    ),
  ];
}
