// Words a refusal or a note in the page's language, from its code and values.
import { make, speaker } from "../common/common.js";
import { MESSAGES } from "./messages.js";
import { say } from "./words.js";

const sayMessage = speaker(MESSAGES);
const STATUSES = { 0: "offline", 401: "keyNeeded", 408: "offline", 413: "tooLarge", 502: "offline", 503: "busy", 504: "offline" };
// Only these can go better the second time.
const PASSING = ["offline", "busy", "cancelled", "keyNeeded"];

export function worded({ code, values = {}, detail }) {
  if (!(code in MESSAGES)) return [make("span", { lang: "en" }, detail)];
  const words = sayMessage(code, values);
  return words ? [words] : [];
}

// The name of the control that cures a refusal.
export function cureOf(problem) {
  const option = problem?.values?.option?.replace(/^--/, "").replace("-", "_");
  return option ?? MESSAGES[problem?.code]?.[2];
}

export function showProblem(place, problem) {
  if (!problem) return place.replaceChildren();
  const code = problem.code ?? STATUSES[problem.status];
  const words = code in MESSAGES ? worded({ ...problem, code }) : [sayMessage("failed"), make("small", { lang: "en" }, problem.detail ?? "")];
  const retry = make("button", { type: "button", className: "secondary", onclick: () => problem.retry() }, say("retry"));
  place.replaceChildren(...words, PASSING.includes(code) ? retry : "");
}
