"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const formatNumber = new Intl.NumberFormat(data.locale).format;
const say = (key, count) => data.words[key].replace("{count}", formatNumber(count));

/** Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

for (const row of document.querySelectorAll(".topic > .row")) {
  row.addEventListener("click", (event) => {
    const panel = row.nextElementSibling;
    // A bar leads to the reviews, and leaves its row open for the way back.
    panel.hidden = !panel.hidden && !event.target.closest("a[href]");
    row.querySelector("button").setAttribute("aria-expanded", !panel.hidden);
  });
}
