// Keys and clicks.
//
// No letter is a shortcut and Backspace undoes nothing, because Vietnamese keyboards (Telex, VNI)
// rewrite letters by sending both. Letters go to a real text box, and digits are read from its value.
import { byId, language, offerLanguages } from "../common/common.js";
import { findAspects, spellsName } from "./search.js";
import { open, save } from "./server.js";
import { aspectIds, canUndo, CHOICES, draftOf, firstDraft, isEdited, OVERALL, state, undecidedRows, UNMENTIONED } from "./state.js";
import { draw, say, showCursor } from "./view.js";

const POLL_MS = 3000;
// A confirmation sooner than this is the second half of a double press.
const READING_MS = 500;
const search = byId("search");
const hasAspects = () => state.briefing.aspects.length > 0;
const canEdit = () => state.place?.task && !state.place.task.locked && !state.busy;
// After an aspect was found by name, the cursor goes back to the overall label.
let foundByName = false;
let otherTaken = -1;
let loneDigit = "";
let answered = Promise.resolve();

async function send(request) {
  answered = request();
  endSearch();
  otherTaken = -1;
  loneDigit = "";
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
  const revives = row !== OVERALL && state.draft[OVERALL] === "useless";
  edit({ ...state.draft, ...(revives && { [OVERALL]: null }), [row]: choice });
  if (!hasAspects()) send(save);
}

function pressDigit(digit) {
  if (state.matches?.length === 0) return;
  choose(state.cursor, digit === 0 && state.cursor !== OVERALL ? UNMENTIONED : CHOICES[digit]);
  if (foundByName) state.cursor = OVERALL;
  foundByName = false;
  endSearch();
}

function find(query) {
  const matches = query.trim() ? findAspects(state.briefing.aspects, query, language()) : null;
  if (String(matches) === String(state.matches)) return;
  foundByName = Boolean(matches?.length);
  Object.assign(state, { matches, cursor: matches?.[0] ?? OVERALL, hint: matches?.length === 0 ? "noMatch" : "" });
}

function endSearch() {
  search.value = "";
  Object.assign(state, { matches: null, hint: "" });
}

function cancelSearch() {
  endSearch();
  state.cursor = OVERALL;
}

function readSearch({ isComposing }) {
  if (!canEdit()) return endSearch();
  const isName = (text) => spellsName(state.briefing.aspects, text);
  // The digit that began "3G" looked like a label until now.
  if (loneDigit && /^[\p{L}\p{N}]/u.test(search.value) && isName(loneDigit + search.value)) {
    state.draft = state.earlierDrafts.pop();
    search.value = loneDigit + search.value;
  }
  const [typed, query, digit] = search.value.match(/^(.*?)(?:([0-3])\s*)?$/s);
  const isLabel = digit && !(query && isName(typed));
  find(isLabel ? query : typed);
  loneDigit = "";
  if (isLabel && !isComposing) {
    search.value = query;
    pressDigit(Number(digit));
    if (!query) loneDigit = digit;
  }
  draw();
  showCursor();
}

function move(step) {
  const rows = state.matches ?? [OVERALL, ...aspectIds()];
  state.cursor = rows.at((rows.indexOf(state.cursor) + step) % rows.length) ?? OVERALL;
  foundByName = Boolean(state.matches?.length);
}

function takeOther(index) {
  const { others } = state.place.task;
  if (!others.length) return;
  otherTaken = (index + others.length) % others.length;
  edit(draftOf(others[otherTaken][1]));
}

function submit() {
  if (!isEdited() && performance.now() - state.shownAt < READING_MS) return;
  const [undecided] = undecidedRows();
  if (undecided === undefined) return send(save);
  endSearch();
  foundByName = false;
  Object.assign(state, { cursor: undecided, hint: undecided === OVERALL ? "needsOverall" : "needsAspect" });
  draw();
  showCursor();
}

// Steps that are pressed in a hurry wait for each other.
async function go(where) {
  while (state.busy) await answered;
  const { place } = state;
  if (!place || !(where === "previous" ? place.previous : place.position)) return;
  if (!(place.position && isEdited())) return send(() => open(place[where]));
  state.hint = "needsSaving";
  draw();
}

function undo() {
  if (search.value) cancelSearch();
  else if (state.busy || !canUndo()) go("previous");
  else Object.assign(state, { draft: state.earlierDrafts.pop() ?? firstDraft(), hint: "" });
}

function scrollText(pages) {
  const box = document.activeElement === byId("guideline") ? byId("guideline") : byId("text");
  box.scrollBy(0, pages * 0.8 * box.clientHeight);
}

const EDITING_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  ArrowRight: () => takeOther(otherTaken + 1),
  ArrowLeft: () => takeOther(Math.max(otherTaken, 0) - 1),
  Escape: cancelSearch,
};

// What a key does, if it is ours. A key that is held down only ever moves.
function command(event) {
  const once = (action) => (event.repeat ? () => {} : action);
  if (event.ctrlKey || event.metaKey) {
    const letter = event.key.toLowerCase();
    if (letter === "y" || (letter === "z" && event.shiftKey)) return () => go("next");
    return letter === "z" && once(undo);
  }
  const digit = event.code.match(/^(?:Digit|Numpad)([0-3])$/)?.[1];
  if (!digit && event.key.startsWith("Page")) return () => scrollText(event.key === "PageDown" ? 1 : -1);
  if (event.altKey || !canEdit()) return null;
  if (digit && (event.repeat || !hasAspects())) return once(() => pressDigit(Number(digit)));
  if (event.key.length === 1 && event.key !== " ") search.focus({ preventScroll: true });
  if (event.key === "Enter") return !event.target.matches("button") && once(state.matches ? pickMatch : submit);
  return !(search.value && /Left|Right/.test(event.key)) && EDITING_KEYS[event.key];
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
  loneDigit = "";
  action();
  draw();
  showCursor();
});
search.addEventListener("input", readSearch);
search.addEventListener("compositionend", readSearch);

const STEPS = { undo, back: () => go("previous"), forward: () => go("next"), resume: () => go("waiting") };

// A click leaves the focus where it is, so that the keys go on working.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
document.addEventListener("click", (event) => {
  const target = event.target.closest("main :is(button, .aspect)");
  if (!target) return;
  const { row, choice, other, aspect } = target.dataset;
  loneDigit = "";
  if (target.id in STEPS) STEPS[target.id]();
  // The second half of a double click would land on the next review.
  else if (!canEdit() || (event.detail > 1 && performance.now() - state.shownAt < READING_MS)) return;
  else if (target.id === "save") submit();
  else if (other) takeOther(Number(other));
  else {
    cancelSearch();
    foundByName = false;
    if (aspect) state.cursor = aspect;
    else choose(row, row !== OVERALL && target.ariaPressed === "true" ? UNMENTIONED : choice);
  }
  draw();
});

addEventListener("hashchange", () => location.reload());
addEventListener("beforeunload", (event) => (state.saved === "saving" || isEdited()) && event.preventDefault());

async function refresh() {
  const isFirst = !state.briefing;
  await send(open);
  if (isFirst) offerLanguages(say, draw, state.briefing?.lang);
}

refresh();
// Rotation, checking and adjudication bring new reviews to a page that has run out.
setInterval(() => !state.place?.task && !state.busy && !document.hidden && state.problem !== "badLink" && refresh(), POLL_MS);
