// Draws the state.
import { byId, language, make, speaker } from "../common/common.js";
import { canUndo, CHOICES, draftOf, labelOf, othersChoices, OVERALL, state, undecidedRows, UNMENTIONED } from "./state.js";
import { WORDS } from "./words.js";

export const say = speaker(WORDS);
const SIGNS = { [UNMENTIONED]: "✕", positive: "+", negative: "−", neutral: "○" };
const aspectOf = (id) => state.briefing.aspects.find((aspect) => aspect.id === id);
const nameOf = (id) => aspectOf(id)?.names[language()];
const isDisputed = (row) => othersChoices(row).size > 1;
// Arrows and digits reach these, without a hundred stops for Tab.
const choiceButton = (row, choice, properties, ...children) =>
  make("button", { className: choice, tabIndex: -1, dataset: { row, choice }, ...properties }, ...children);
let framed = {};

// What changes only with the language or the briefing.
function drawFrame() {
  const { project, name, role, aspects, guideline } = state.briefing;
  const who = role === "adjudicator" ? [make("b", {}, say(role))] : [make("b", {}, name), ` · ${say(role)}`];
  byId("who").replaceChildren(...who, ` · ${project}`);
  document.title = `${byId("who").textContent} · khenche`;
  byId("search").placeholder = byId("search").ariaLabel = say("search");
  for (const id of ["back", "forward"]) byId(id).title = byId(id).ariaLabel = say(id);
  byId("search").hidden = byId("list").hidden = !aspects.length;
  byId("aspects").className = aspects.length > 12 ? "many" : "";
  byId("aspects").replaceChildren(...aspects.map(aspectRow));

  const inKeyOrder = [...CHOICES.slice(1), CHOICES[0]];
  const buttons = inKeyOrder.map((one) => choiceButton(OVERALL, one, {}, make("kbd", {}, CHOICES.indexOf(one)), say(one)));
  byId("overall").replaceChildren(byId("overall-name"), ...buttons);
  byId("rules").textContent = guideline;
  byId("meanings").replaceChildren(
    ...inKeyOrder.flatMap((one) => [make("dt", { className: one }, say(one)), make("dd", {}, say(`${one}Means`))]),
    ...aspects.filter((one) => one.note).flatMap((one) => [make("dt", {}, nameOf(one.id)), make("dd", {}, one.note)]),
  );
  const keys = aspects.length
    ? [["a–z", "keyFind"], ["1 2 3", "keyChoose"], ["0", "keyClear"], ["↑ ↓", "keyMove"]]
    : [["1 2 3", "keyInstant"], ["0", "keyUseless"]];
  if (role !== "annotator") keys.push(["← →", "keyOthers"]);
  keys.push(["Ctrl Z", "keyBack"], ["Ctrl Y", "keyForward"], ["PgDn", "keyScroll"]);
  const caps = (names) => names.split(" ").map((key) => make("kbd", {}, key));
  byId("keys").replaceChildren(...keys.flatMap(([names, does]) => [make("dt", {}, ...caps(names)), make("dd", {}, say(does))]));
}

function aspectRow({ id, note }) {
  const buttons = Object.entries(SIGNS).map(([choice, sign]) => choiceButton(id, choice, { ariaLabel: say(choice), title: say(choice) }, sign));
  const properties = { role: "group", ariaLabel: nameOf(id), title: `${nameOf(id)}\n${note || id}`, dataset: { aspect: id } };
  return make("div", properties, make("span", {}, nameOf(id)), ...buttons);
}

export function draw() {
  const { briefing, place, problem, detail, saved } = state;
  byId("problem").replaceChildren(...(problem ? [say(problem), make("small", { lang: "en" }, detail)] : []));
  Object.assign(byId("saved"), { textContent: say(saved), className: saved });
  document.body.ariaBusy = state.busy;
  for (const id of ["workspace", "tally", "help"]) byId(id).hidden = !place;
  if (!place) return;
  if (framed.briefing !== briefing || framed.lang !== language()) drawFrame();
  framed = { briefing, lang: language() };
  Object.assign(byId("bar"), { max: place.total || 1, value: place.done });
  byId("count").textContent = say("count", place);
  byId("back").disabled = !place.previous;
  byId("forward").disabled = !place.position;
  byId("undo").disabled = !place.previous && !canUndo();
  for (const id of ["reading", "overall", "save", "hint"]) byId(id).hidden = !place.task;
  byId("choices").hidden = !place.task || !(briefing.aspects.length || place.task.others.length);
  byId("empty").hidden = Boolean(place.task);
  if (place.task) {
    drawReview(place);
    drawChoices(place.task);
  }
}

function drawReview(place) {
  const { text, suggestion, locked, new_aspects: added } = place.task;
  if (byId("text").textContent !== text) {
    byId("text").textContent = text;
    for (const id of ["text", "choices", "list"]) byId(id).scrollTop = 0;
  }
  let origin = suggestion ? say("suggested") : "";
  if (added.length) origin = say("newAspects", { names: added.map(nameOf) });
  if (place.position) origin = say(locked ? "earlierLocked" : "earlier", place);
  byId("origin").textContent = origin;
  byId("notice").hidden = !origin;
  byId("resume").hidden = !place.position;
}

function drawChoices({ others, new_aspects: added }) {
  const { draft, cursor, matches, hint } = state;
  const otherRow = ([name, label], other) =>
    make("li", {}, make("button", { tabIndex: -1, dataset: { other } }, make("b", {}, name), make("span", { className: "chips" }, ...chips(label))));
  byId("others").replaceChildren(...others.map(otherRow));

  const [marked, undecided] = [draftOf(labelOf(draft)), undecidedRows()];
  for (const button of document.querySelectorAll("[data-choice]")) {
    const { row, choice } = button.dataset;
    button.ariaPressed = choice === marked[row] && !undecided.includes(row) && (choice !== UNMENTIONED || isDisputed(row));
  }
  byId("overall").className = cursor === OVERALL && state.briefing.aspects.length ? "current" : "";
  for (const row of byId("aspects").children) {
    const id = row.dataset.aspect;
    const classes = {
      aspect: true,
      [marked[id]]: marked[id] !== UNMENTIONED,
      current: id === cursor,
      unmatched: matches && !matches.includes(id),
      disputed: isDisputed(id),
      undecided: undecided.includes(id),
      new: added.includes(id),
    };
    row.className = Object.keys(classes).filter((name) => classes[name]).join(" ");
  }
  const about = [nameOf(cursor), aspectOf(cursor)?.note].filter(Boolean).join(": ");
  Object.assign(byId("hint"), { textContent: say(hint, { name: nameOf(cursor) }) || about, className: hint && "warning" });
}

// A label in short. The parts that others dispute stand out.
function chips(label) {
  const chip = (row, choice, words) => make("span", { className: `chip ${choice} ${isDisputed(row) ? "differs" : ""}` }, words);
  const aspects = state.briefing.aspects.filter(({ id }) => label.aspects[id]);
  return [
    chip(OVERALL, label.polarity, say(label.polarity)),
    ...aspects.map(({ id }) => chip(id, label.aspects[id], `${SIGNS[label.aspects[id]]} ${nameOf(id)}`)),
  ];
}

// Only the keyboard scrolls the list. Under a finger it must hold still.
export const showCursor = () => document.querySelector(".aspect.current")?.scrollIntoView({ block: "nearest" });
