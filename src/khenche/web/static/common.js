// What both pages are built from. People's text is only ever added as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const { dataset, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  Object.assign(element.dataset, dataset);
  element.append(...children);
  return element;
}

const LANGUAGES = { vi: "Tiếng Việt", en: "English" };
const CHOSEN_LANGUAGE = "khenche-language";
export const language = () => document.documentElement.lang;

// `words` has a [Vietnamese, English] pair for each key. Values go where their {names} stand,
// and {count noun} makes an English plural.
export function speaker(words) {
  const shown = (value) => (Array.isArray(value) ? value.map(shown).join(", ") : (value?.toLocaleString(language()) ?? ""));
  const counted = (value, noun) => shown(value) + (noun ? `${noun}${value === 1 ? "" : "s"}` : "");
  return (key, values = {}) =>
    (words[key]?.[language() === "vi" ? 0 : 1] ?? "").replace(/\{(\w+)( \w+)?\}/g, (_, name, noun) => counted(values[name], noun));
}

// Fill #languages and every [data-say], then call `draw`: now, and whenever the language changes.
export function offerLanguages(say, draw, first = "vi") {
  const use = (lang) => {
    document.documentElement.lang = lang;
    for (const button of byId("languages").children) button.ariaPressed = button.lang === lang;
    for (const element of document.querySelectorAll("[data-say]")) element.textContent = say(element.dataset.say);
    draw();
  };
  const button = ([lang, name]) => make("button", { lang, onclick: () => use((localStorage[CHOSEN_LANGUAGE] = lang)) }, name);
  byId("languages").replaceChildren(...Object.entries(LANGUAGES).map(button));
  use(localStorage[CHOSEN_LANGUAGE] ?? first);
}

// Give the reply, or throw the refusal: its `status`, which is 0 if none came, and its fields.
export async function request(path, { token, json, headers: own, ...options }) {
  const headers = { ...own, Authorization: `Bearer ${token}`, ...(json && { "Content-Type": "application/json" }) };
  const reply = await fetch(path, { headers, body: json && JSON.stringify(json), ...options }).catch(() => null);
  if (reply?.ok) return reply;
  throw { ...(await reply?.json().catch(() => null)), status: reply?.status ?? 0 };
}
