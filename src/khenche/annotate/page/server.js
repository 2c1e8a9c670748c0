// Talking to the server. The page says "saved", and moves on, only when the server has said so.
import { OVERALL, state } from "./state.js";

const PATIENCE_MS = 20_000;

async function call(method, path, body) {
  const reply = await fetch(`api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const answer = await reply.json();
  if (!reply.ok) throw { status: reply.status, detail: answer.detail };
  return answer;
}

// The label that a review starts with: what the others agree on, if they are in view.
function firstDraft({ undone, suggestion, others }) {
  const [first = { polarity: null, aspects: {} }, ...rest] = others.map(([, label]) => label);
  const shared = Object.entries(first.aspects).filter(([id, value]) => rest.every((one) => one.aspects[id] === value));
  const polarity = rest.every((one) => one.polarity === first.polarity) ? first.polarity : null;
  return undone ?? suggestion ?? { polarity, aspects: Object.fromEntries(shared) };
}

function receive(desk) {
  const draft = desk.review && firstDraft(desk.review);
  Object.assign(state, { desk, draft, earlierDrafts: [], cursor: OVERALL, hint: "", problem: "", detail: "" });
}

// One request at a time: keys pressed meanwhile would label a review that nobody has seen.
async function attempt(problem, work) {
  state.busy = true;
  try {
    await work();
  } catch ({ status, detail = "" }) {
    const known = [401, 404, 409].includes(status);
    Object.assign(state, known ? { problem: status, detail: "" } : { problem, detail });
    state.saved = state.saved === "saving" ? "failed" : "";
  } finally {
    state.busy = false;
  }
}

export const load = () =>
  attempt("offline", async () => {
    state.briefing ??= await call("GET", "briefing");
    receive(await call("GET", "desk"));
  });

export const save = () =>
  attempt("saveFailed", async () => {
    state.saved = "saving";
    try {
      receive(await call("PUT", `labels/${state.desk.review.id}`, state.draft));
    } catch (error) {
      // Trying again would not help, so move on, and say why.
      if ([404, 409].includes(error.status)) receive(await call("GET", "desk"));
      throw error;
    }
    state.saved = "saved";
  });

export const takeBack = () =>
  attempt("undoFailed", async () => {
    receive(await call("DELETE", `labels/${state.desk.last}`));
    state.saved = "undone";
  });
