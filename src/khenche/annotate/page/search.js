// Finding an aspect by a few letters, typed with or without accents.

const plainWords = (text) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("đ", "d").match(/[\p{L}\p{N}]+/gu) ?? [];
const namesOf = ({ id, names }) => [id, ...Object.values(names)];

// Lower is closer: the whole name, its beginning, its initials, then the beginnings of any words.
function distance(typed, name) {
  const words = plainWords(name);
  const joined = typed.join("");
  return [
    words.join("") === joined,
    words.join("").startsWith(joined),
    words.map((word) => word[0]).join("").startsWith(joined),
    typed.every((start) => words.some((word) => word.startsWith(start))),
    true,
  ].indexOf(true);
}

const NO_MATCH = 4;

// The ids of the matching aspects, best first. The name on the page counts above the others.
export function findAspects(aspects, query, lang) {
  const typed = plainWords(query);
  const rank = (aspect) => {
    const shown = distance(typed, aspect.names[lang]);
    const other = Math.min(...namesOf(aspect).map((name) => distance(typed, name)));
    return shown < NO_MATCH ? shown : NO_MATCH + other;
  };
  return aspects
    .map((aspect) => [rank(aspect), aspect.id])
    .filter(([place]) => place < 2 * NO_MATCH)
    .sort(([first], [second]) => first - second)
    .map(([, id]) => id);
}

// Whether the query begins words of a name, in their order. Then its last digit is no label.
export function spellsName(aspects, query) {
  const pattern = new RegExp(plainWords(query).map((start) => ` ${start}`).join(".*"));
  return aspects.flatMap(namesOf).some((name) => pattern.test(` ${plainWords(name).join(" ")}`));
}
