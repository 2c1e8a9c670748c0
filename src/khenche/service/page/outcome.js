// A finished job: what was read, the main topics, the downloads and the report itself.
import { byId, language, make } from "../common/common.js";
import { domainName } from "./menus.js";
import { worded } from "./problems.js";
import { say } from "./words.js";

const MOST_TOPICS = 5;
// A frame for each reply of the job, so that a change of language needs no server.
const frames = new Map();
let offered = null;

export const decode = (base64) => new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);

export function drawOutcome({ job, replies }, changed) {
  const reply = replies[language()] ?? Object.values(replies)[0];
  byId("outcome").hidden = byId("preview").hidden = false;
  byId("file-status").textContent = say("done", { rows: reply.rows, domain: domainName(reply.domain) });
  const lines = [
    ...(changed.length ? [[make("strong", {}, say("changed", { files: changed }))]] : []),
    ...reply.read.map((part) => [say(part.sheet === null ? "readFile" : "readSheet", part)]),
    ...reply.messages.map(worded).filter((parts) => parts.length),
  ];
  byId("notes").replaceChildren(...lines.map((parts) => make("li", {}, ...parts)));
  // The user's own topics lead, and praise comes last.
  const rank = ({ named, kind }) => (named ? 0 : 2) + (kind === "complaint" || kind === "request" ? 0 : 1);
  const topics = [...reply.topics].sort((one, other) => rank(one) - rank(other) || other.reviews - one.reviews);
  byId("topics").replaceChildren(...topics.slice(0, MOST_TOPICS).map(topicItem));

  if (offered === reply) return;
  offered = reply;
  const stem = job.files[0].name.replace(/\/.*|\.[^./]*$/, "");
  offer(byId("report-link"), reply.report, `${stem}-khenche.html`);
  offer(byId("workbook-link"), decode(reply.workbook), `${stem}-khenche.xlsx`);
  if (!frames.has(reply)) frames.set(reply, addFrame(reply.report));
  for (const [own, frame] of frames) {
    frame.hidden = own !== reply;
    if (!Object.values(replies).includes(own) && frames.delete(own)) frame.remove();
  }
}

function addFrame(report) {
  const frame = make("iframe", { src: "viewer", title: say("report") });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(report, "*"), { once: true });
  return byId("preview").appendChild(frame);
}

function topicItem({ name, kind, reviews }) {
  const title = make("span", {}, make("strong", { lang: "vi" }, name), ` · ${say("topicCount", { reviews })}`);
  return make("li", {}, make("span", { className: `chip ${kind}` }, say(kind)), title);
}

function offer(link, content, name) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
}
