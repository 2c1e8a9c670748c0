// From files to a report. Whatever goes wrong, the last report and the choices stay.
import { byId, language } from "../common/common.js";
import { fillDomains, fillSelect, fillTicks } from "./menus.js";
import { decode, drawOutcome } from "./outcome.js";
import { changedOnDisk, onFiles } from "./picking.js";
import { cureOf, showProblem } from "./problems.js";
import { call, model } from "./server.js";
import { ENCODINGS, say } from "./words.js";

const form = byId("options");
const state = {
  files: [],
  choices: { sheets: [], columns: [] },
  running: null, // its controller and progress
  problem: null,
  done: null, // the last job that succeeded, with its reply in each language so far
  changed: [],
};

const jobOfForm = () => ({ files: state.files, options: [...new FormData(form)].filter(([, value]) => value) });
const retry = () => run(jobOfForm());

async function choose(reading) {
  try {
    const files = await reading;
    // A corrected file keeps its choices, and any file keeps the topics.
    if (String(files.map(({ name }) => name)) !== String(state.files.map(({ name }) => name))) {
      form.elements.topics.defaultValue = form.elements.topics.value;
      form.reset();
      state.choices = { sheets: [], columns: [] };
    }
    state.files = files;
    run(jobOfForm());
  } catch (problem) {
    state.problem = problem;
    drawFiles();
    reveal();
  }
}

async function run(job) {
  state.running?.controller.abort();
  const running = { controller: new AbortController(), progress: { stage: "sending" } };
  const lang = language();
  Object.assign(state, { running, problem: null });
  drawFiles();
  byId("running").scrollIntoView({ block: "nearest" });
  const reply = await send(job, lang, running).catch((failure) => ({ ...failure, status: failure.status ?? 0, retry }));
  const changed = await changedOnDisk(job.files);
  if (state.running !== running) return;

  Object.assign(state, { running: null, changed });
  if (job.files === state.files && reply.columns) {
    // A refusal may come before any column was read.
    for (const kind of ["sheets", "columns"]) if (reply[kind].length) state.choices[kind] = reply[kind];
  }
  if (reply.report) state.done = { job, replies: { ...(job === state.done?.job && state.done.replies), [lang]: reply } };
  else state.problem = running.controller.signal.aborted ? { code: "cancelled", retry } : reply;
  drawFiles();
  reveal();
  followLanguage();
}

async function send(job, lang, running) {
  const query = new URLSearchParams({ lang });
  const body = new FormData();
  for (const [name, value] of job.options) (name === "topics" ? body : query).append(name, value);
  for (const { name, content } of job.files) body.append("file", content, name);
  // The server keeps nothing, so the page holds the analysis for it to reuse.
  if (state.done?.job.files === job.files) {
    const results = decode(Object.values(state.done.replies)[0].results);
    // With room for the form's own lines.
    const size = job.files.reduce((sum, { content }) => sum + content.size + 1000, results.size + 100_000);
    if (size < model.max_upload_bytes) body.append("results", results);
  }
  const options = { method: "POST", body, headers: { Accept: "application/x-ndjson" }, signal: running.controller.signal };
  const reader = (await call(`report?${query}`, options, retry)).body.pipeThrough(new TextDecoderStream()).getReader();
  let line = "";
  for (let part; !(part = await reader.read()).done; ) {
    const [rest, ...next] = part.value.split("\n");
    line += rest;
    for (const start of next) {
      const event = JSON.parse(line);
      if (!event.stage) return event;
      running.progress = event;
      drawProgress();
      line = start;
    }
  }
  throw { status: 0 };
}

// A running job is left to finish, since its analysis then serves the other language too.
export function followLanguage() {
  const { done, running, problem } = state;
  if (done && !running && !problem && !done.replies[language()]) run(done.job);
}

// Bring the news into view, and the focus to the control that cures a refusal.
function reveal() {
  const cure = form.querySelector(".cure:not([hidden])");
  if (cure) {
    cure.closest("details").open = true;
    cure.querySelector("input, select, textarea").focus();
  }
  if (state.problem?.status !== 401) byId(state.problem ? "file-error" : "outcome").scrollIntoView({ block: "nearest" });
}

function drawProgress() {
  const { progress } = state.running ?? {};
  byId("running").hidden = !progress;
  if (!progress) return;
  byId("stage").textContent = say(progress.stage, progress);
  Object.assign(byId("progress"), { max: progress.total || 1, value: progress.done ?? 0 });
}

export function drawFiles() {
  const { files, choices, problem, done } = state;
  drawProgress();
  showProblem(byId("file-error"), problem);
  if (done) drawOutcome(done, state.changed);

  form.hidden = !files.length;
  fillTicks(byId("sheet"), choices.sheets);
  fillTicks(byId("column"), choices.columns);
  const { elements } = form;
  elements.header_row.placeholder = say("automatic");
  fillSelect(elements.encoding, "Unicode (UTF-8)", ENCODINGS, (name) => say(name));
  fillSelect(elements.group_by, say("none"), choices.columns);
  for (const name of ["date", "stars"]) fillSelect(elements[name], say("automatic"), choices.columns);
  fillDomains(elements.domain);
  byId("copy-topics").hidden = !foundTopics();
  const cure = cureOf(problem);
  for (const field of form.querySelectorAll(".field")) field.classList.toggle("cure", (field.id || field.control.name) === cure);
}

const foundTopics = () => Object.values(state.done?.replies ?? {})[0]?.topic_list;

onFiles(choose);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  retry();
});
// Other sheets, or another header, have other columns.
form.addEventListener("change", ({ target }) => {
  if (!["sheet", "header_row", "encoding"].includes(target.name)) return;
  for (const tick of byId("column").elements) tick.checked = false;
  for (const name of ["group_by", "date", "stars"]) form.elements[name].value = "";
});
byId("cancel").addEventListener("click", () => state.running?.controller.abort());
byId("copy-topics").addEventListener("click", () => {
  form.elements.topics.value = foundTopics();
  form.elements.topics.focus();
});
