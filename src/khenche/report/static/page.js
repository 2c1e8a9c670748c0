"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const formatNumber = new Intl.NumberFormat(data.locale).format;
const say = (key, ...counts) =>
  data.words.script[key].replace(/\{(\d)\}/g, (_, place) => formatNumber(counts[place]));

/** Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

/** Set a form's controls from a query, and reset the others. */
function fill(form, query) {
  form.reset();
  const values = new URLSearchParams(query);
  for (const control of form.elements) {
    if (values.has(control.name)) control.value = values.get(control.name);
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
}

/** Act on the links that have a data attribute. */
function onLink(attribute, act) {
  document.addEventListener("click", (event) => {
    const link = event.target.closest(`[data-${attribute}]`);
    if (link) act(link.dataset);
  });
}

for (const row of document.querySelectorAll(".opens > .row")) {
  row.addEventListener("click", (event) => {
    const panel = row.nextElementSibling;
    // A bar leads to the reviews, and leaves its row open for the way back.
    panel.hidden = !panel.hidden && !event.target.closest("a[href]");
    row.querySelector("button").setAttribute("aria-expanded", !panel.hidden);
  });
}

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll(":is(#groups, #alerts) details:not([open])");
  const open = (state) => closed.forEach((details) => (details.open = state));
  open(true);
  addEventListener("afterprint", () => open(false), { once: true });
});
