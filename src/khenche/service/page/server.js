// Talking to the service, and asking for its key whenever it wants one.
import { byId, request } from "../common/common.js";
import { showProblem } from "./problems.js";

export const model = { domains: {} };
let key = "";
let problem = null;
// What to do again once the key is right.
const interrupted = new Set();

export async function call(path, options, retry) {
  try {
    return await request(path, { ...options, token: key });
  } catch (refusal) {
    if (refusal.status === 401) {
      if (retry) interrupted.add(retry);
      byId("key-form").hidden = false;
      byId("key").focus();
      byId("key").select();
    }
    throw refusal;
  }
}

export async function connect(draw) {
  key = byId("key").value.trim();
  try {
    Object.assign(model, await (await call("domains")).json());
    problem = null;
    byId("key-form").hidden = true;
    byId("tools").hidden = false;
    for (const retry of interrupted) retry();
    interrupted.clear();
  } catch (refusal) {
    problem = refusal.status === 401 ? key && { code: "wrongKey" } : { ...refusal, retry: () => connect(draw) };
  }
  draw();
}

export const drawConnection = () => showProblem(byId("page-error"), problem);
