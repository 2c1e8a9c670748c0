// What the page knows. page.js changes it, and view.js draws it.

// In the order of their keys: 0, 1, 2, 3.
export const CHOICES = ["useless", "positive", "negative", "neutral"];
// The cursor's place when it is on no aspect.
export const OVERALL = "";

export const state = {
  lang: "vi",
  briefing: null, // the person, the aspects and the guideline
  desk: null, // the current review and the progress, as the server last gave them
  draft: null, // the label on the page, not yet saved
  earlierDrafts: [],
  cursor: OVERALL,
  matches: null, // the aspects that the search has found
  busy: false,
  saved: "", // these three are keys of WORDS
  hint: "",
  problem: "",
  detail: "", // the server's own words for the problem
};
