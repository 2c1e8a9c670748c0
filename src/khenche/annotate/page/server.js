// Talking to the server. The page says "saved", and moves on, only when the server has said so.
import { request } from "../common/common.js";
import { firstDraft, isEdited, labelOf, OVERALL, state } from "./state.js";

const PATIENCE_MS = 20_000;
const PROBLEMS = { 401: "badLink", 404: "withdrawn", 409: "stale", 423: "locked" };
// The edits to a waiting review, while its person looks at earlier ones.
let setAside = null;

async function call(path, json) {
  const options = { method: json ? "PUT" : "GET", json, token: location.hash.slice(1), signal: AbortSignal.timeout(PATIENCE_MS) };
  return (await request(`api/${path}`, options)).json();
}

const identity = (task) => JSON.stringify([task?.review, task?.version]);

async function receive(place) {
  const { task } = place;
  if (!state.briefing || (task && task.version.aspects !== state.briefing.aspects.length)) state.briefing = await call("briefing");
  Object.assign(state, { place, shownAt: performance.now(), earlierDrafts: [], cursor: OVERALL, hint: "", problem: "", detail: "" });
  state.draft = task && firstDraft();
  if (setAside?.identity === identity(task)) Object.assign(state, setAside.edits);
  if (!place.position) setAside = null;
}

// One request at a time: keys pressed meanwhile would label a review that nobody has seen.
async function attempt(problem, work) {
  state.busy = true;
  try {
    await work();
  } catch (error) {
    const known = error.problem ?? PROBLEMS[error.status];
    Object.assign(state, { problem: known ?? problem, detail: known ? "" : (error.detail ?? "") });
    if (state.saved === "saving") state.saved = "failed";
  } finally {
    state.busy = false;
  }
}

// Show one of the person's reviews, or else the next that waits.
export const open = (review) =>
  attempt("offline", async () => {
    const { place, draft, earlierDrafts } = state;
    if (isEdited()) setAside = { identity: identity(place.task), edits: { draft, earlierDrafts } };
    await receive(await call(`tasks/${review ?? "next"}`));
    if (state.place.task) state.saved = "";
  });

export const save = () =>
  attempt("saveFailed", async () => {
    const { draft } = state;
    const { review, version, suggestion } = state.place.task;
    state.saved = "saving";
    try {
      await receive(await call(`tasks/${review}`, { label: labelOf(draft), based_on: version, suggestion }));
    } catch (error) {
      // Trying again would not help, so show what is there now.
      if (error.status === 404) await receive(await call("tasks/next"));
      if ([409, 423].includes(error.status)) await receive(await call(`tasks/${review}`));
      if (error.status !== 409) throw error;
      const refused = { ...state.draft, ...draft };
      const onlyAspects = state.place.task.version.entry === version.entry;
      Object.assign(state, onlyAspects ? { draft: refused } : { earlierDrafts: [refused] });
      throw onlyAspects ? { problem: "aspectsAdded" } : error;
    }
    state.saved = "saved";
  });
