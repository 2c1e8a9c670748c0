// Keys and clicks.
//
// No letter is a shortcut and Backspace undoes nothing, because Vietnamese keyboards (Telex, VNI)
// rewrite letters by sending both. Letters go to a real text box, and digits are read from its value.
import { findAspects } from "./search.js";
import { load, save, takeBack } from "./server.js";
import { CHOICES, OVERALL, state } from "./state.js";
import { byId, draw, drawFrame } from "./view.js";

const POLL_MS = 3000;
const search = byId("search");
const hasAspects = () => state.briefing.aspects.length > 0;
const canEdit = () => state.desk?.review && !state.busy;
// After an aspect was found by name, the cursor goes back to the overall label.
let foundByName = false;
let otherTaken = -1;

async function send(request) {
  const answered = request();
  endSearch();
  otherTaken = -1;
  draw();
  await answered;
  draw();
  // On a touch screen, the focus would bring up a keyboard over the review.
  if (!matchMedia("(pointer: coarse)").matches) search.focus({ preventScroll: true });
}

function edit(draft) {
  state.earlierDrafts.push(state.draft);
  Object.assign(state, { draft, hint: "", saved: state.saved === "failed" ? "failed" : "" });
}

function choose(row, choice) {
  const { polarity, aspects } = state.draft;
  if (row === OVERALL) {
    edit({ polarity: choice, aspects: choice === "useless" ? {} : aspects });
    if (!hasAspects()) send(save);
  } else {
    const marked = { ...aspects, [row]: choice };
    if (!choice) delete marked[row];
    edit({ polarity: choice && polarity === "useless" ? null : polarity, aspects: marked });
  }
}

function pressDigit(digit) {
  if (state.matches?.length === 0) return;
  choose(state.cursor, digit === 0 && state.cursor !== OVERALL ? null : CHOICES[digit]);
  if (foundByName) state.cursor = OVERALL;
  foundByName = false;
  endSearch();
}

function find(query) {
  const matches = query.trim() ? findAspects(state.briefing.aspects, query, state.lang) : null;
  if (String(matches) === String(state.matches)) return;
  foundByName = Boolean(matches?.length);
  Object.assign(state, { matches, cursor: matches?.[0] ?? OVERALL, hint: matches?.length === 0 ? "noMatch" : "" });
}

function endSearch() {
  search.value = "";
  Object.assign(state, { matches: null, hint: "" });
}

function readSearch({ isComposing }) {
  if (!canEdit()) return endSearch();
  const [, query, digit] = search.value.match(/^(.*?)(?:([0-3])\s*)?$/s);
  find(query);
  if (digit && !isComposing) {
    search.value = query;
    pressDigit(Number(digit));
  }
  draw();
}

function move(step) {
  const rows = state.matches ?? [OVERALL, ...state.briefing.aspects.map(({ id }) => id)];
  state.cursor = rows.at((rows.indexOf(state.cursor) + step) % rows.length) ?? OVERALL;
  foundByName = Boolean(state.matches?.length);
}

function takeOther(index) {
  const { others } = state.desk.review;
  if (!others.length) return;
  otherTaken = (index + others.length) % others.length;
  edit(others[otherTaken][1]);
}

function submit() {
  if (state.draft.polarity) return send(save);
  endSearch();
  Object.assign(state, { cursor: OVERALL, hint: "needsOverall" });
}

function undo() {
  if (state.busy || !state.desk) return;
  if (search.value) return cancelSearch();
  if (state.earlierDrafts.length) state.draft = state.earlierDrafts.pop();
  else if (state.desk.last) send(takeBack);
}

function cancelSearch() {
  endSearch();
  state.cursor = OVERALL;
}

const scrollText = (pages) => byId("text").scrollBy(0, pages * 0.8 * byId("text").clientHeight);
const MOVES = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  ArrowRight: () => takeOther(otherTaken + 1),
  ArrowLeft: () => takeOther(Math.max(otherTaken, 0) - 1),
  PageDown: () => scrollText(1),
  PageUp: () => scrollText(-1),
  Escape: cancelSearch,
};

// What a key does, if it is ours. A key that is held down only ever moves.
function command(event) {
  const once = (action) => (event.repeat ? () => {} : action);
  if (event.ctrlKey || event.metaKey) return event.code === "KeyZ" && !event.shiftKey && once(undo);
  if (event.altKey || !canEdit()) return null;
  const digit = event.code.match(/^(?:Digit|Numpad)([0-3])$/)?.[1];
  if (digit && (event.repeat || !hasAspects())) return once(() => pressDigit(Number(digit)));
  if (event.key.length === 1 && event.key !== " ") search.focus();
  if (event.target.matches("button, #guideline")) return event.key === "Escape" && (() => event.target.blur());
  if (event.key === "Enter") return once(state.matches ? pickMatch : submit);
  return !(search.value && /Left|Right/.test(event.key)) && MOVES[event.key];
}

function pickMatch() {
  if (state.matches.length) endSearch();
}

document.addEventListener("keydown", (event) => {
  // Safari reports the key that ends a composition after it, with this code.
  const composing = event.isComposing || (event.keyCode === 229 && event.target === search);
  const action = !composing && command(event);
  if (!action) return;
  event.preventDefault();
  action();
  draw();
});
search.addEventListener("input", readSearch);
search.addEventListener("compositionend", readSearch);

// A click leaves the focus where it is, so that the keys go on working.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second half of a double click would land on the next review.
  if (!button || event.detail > 1) return;
  const { lang, row, choice, other } = button.dataset;
  if (lang) {
    localStorage.lang = state.lang = lang;
    drawFrame();
  } else if (button.id === "undo") undo();
  else if (!canEdit()) return;
  else if (button.id === "save") submit();
  else if (other) takeOther(Number(other));
  else {
    cancelSearch();
    choose(row, row !== OVERALL && state.draft.aspects[row] === choice ? null : choice);
  }
  draw();
});

addEventListener("hashchange", () => location.reload());
addEventListener("beforeunload", (event) => ["saving", "failed"].includes(state.saved) && event.preventDefault());

async function refresh() {
  const isFirst = !state.briefing;
  await send(load);
  if (!isFirst) return;
  state.lang = localStorage.lang ?? state.briefing?.lang ?? state.lang;
  drawFrame();
  draw();
}

refresh();
// Rotation, checking and adjudication bring new reviews to a page that has run out.
setInterval(() => !state.desk?.review && !state.busy && !document.hidden && state.problem !== 401 && refresh(), POLL_MS);
