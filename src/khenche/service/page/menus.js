// Menus that keep their choice, and their focus, when they are filled again.
import { language, make } from "../common/common.js";
import { model } from "./server.js";
import { say } from "./words.js";

export function fillSelect(select, unchosen, values, label = String) {
  const chosen = select.value;
  select.replaceChildren(new Option(unchosen, ""), ...values.map((value) => new Option(label(value), value, false, value === chosen)));
  select.closest("label").hidden = values.length < 2;
}

export function fillTicks(fieldset, values) {
  const ticks = new Map([...fieldset.elements].map((input) => [input.value, input.parentElement]));
  const tick = (value) => make("label", { className: "tick" }, make("input", { type: "checkbox", name: fieldset.id, value }), value);
  if (String([...ticks.keys()]) !== String(values)) fieldset.lastElementChild.replaceChildren(...values.map((one) => ticks.get(one) ?? tick(one)));
  fieldset.hidden = values.length < 2;
}

export const domainName = (domain) => model.domain_names[language()][domain] ?? say("ownModel");
export const fillDomains = (select) => fillSelect(select, say("detect"), Object.keys(model.domains), domainName);
