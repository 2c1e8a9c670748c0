// What the page knows. page.js and server.js change it, and view.js draws it.

// In the order of their keys: 0, 1, 2, 3.
export const CHOICES = ["useless", "positive", "negative", "neutral"];
export const UNMENTIONED = "unmentioned";
// The cursor's place when it is on no aspect.
export const OVERALL = "";

export const state = {
  briefing: null, // the person, the aspects and the guideline
  place: null, // the current task and the progress, as the server last gave them
  shownAt: 0,
  draft: null, // the choice in each row, not yet saved
  earlierDrafts: [],
  cursor: OVERALL,
  matches: null, // the aspects that the search has found
  busy: false,
  saved: "", // these three are keys of WORDS
  hint: "",
  problem: "",
  detail: "", // the server's own words for the problem
};

export const aspectIds = () => state.briefing.aspects.map(({ id }) => id);
export const draftOf = ({ polarity, aspects }) => ({
  ...Object.fromEntries(aspectIds().map((id) => [id, aspects[id] ?? UNMENTIONED])),
  [OVERALL]: polarity,
});

// A useless review has no aspects. The draft keeps them, in case that choice was a slip.
export function labelOf({ [OVERALL]: polarity, ...rows }) {
  const marked = Object.entries(rows).filter(([, choice]) => choice && choice !== UNMENTIONED);
  return { polarity, aspects: polarity === "useless" ? {} : Object.fromEntries(marked) };
}

// What the other people chose in a row. Whoever finds a review useless says nothing of its aspects.
export function othersChoices(row) {
  const labels = state.place.task.others.map(([, label]) => label);
  if (row === OVERALL) return new Set(labels.map(({ polarity }) => polarity));
  return new Set(labels.filter(({ polarity }) => polarity !== "useless").map(({ aspects }) => aspects[row] ?? UNMENTIONED));
}

// The person's own label, or the model's, or what the others agree on. Their disputes start empty.
export function firstDraft() {
  const { label, suggestion } = state.place.task;
  if (label ?? suggestion) return draftOf(label ?? suggestion);
  const agreed = (row) => {
    const [first = row === OVERALL ? null : UNMENTIONED, second] = othersChoices(row);
    return [row, second ? null : first];
  };
  return Object.fromEntries([OVERALL, ...aspectIds()].map(agreed));
}

export const isEdited = () => Boolean(state.draft) && Object.entries(firstDraft()).some(([row, choice]) => state.draft[row] !== choice);
export const canUndo = () => state.earlierDrafts.length > 0 || isEdited();

export function undecidedRows() {
  return state.draft[OVERALL] === "useless" ? [] : [OVERALL, ...aspectIds()].filter((row) => !state.draft[row]);
}
