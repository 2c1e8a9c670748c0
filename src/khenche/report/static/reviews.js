{
  const PAGE = 20;
  const SIGNS = { positive: "+", negative: "−", neutral: "○" };
  const form = byId("filters");
  const names = new Map(data.names);
  let filter, found;

  /** Words without case, accents or punctuation. Emoji can be searched for too. */
  const plain = (text) =>
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{M}/gu, "")
      .replace(/[đð]/g, "d")
      .replace(/[\s\p{P}]+/gu, " ");

  /** An entity's key ends in "#", and stands for all its aspects. */
  function isChosen([aspect, polarity]) {
    const named = aspect === filter.aspect || aspect.split("#")[0] + "#" === filter.aspect;
    return named && (!filter.polarity || polarity === filter.polarity);
  }

  function fits(review) {
    if (filter.kind && filter.kind !== review.status && filter.kind !== review.mismatch) return false;
    if (filter.group && review.group !== data.groups[filter.group]) return false;
    if (filter.aspect && !review.opinions.some(isChosen)) return false;
    if (!filter.aspect && filter.polarity && filter.polarity !== review.polarity) return false;
    return !filter.search || (review.plain ??= plain(review.text)).includes(filter.search);
  }

  /** The text with its evidence marked. Offsets count code points, not UTF-16 units. */
  function marked(text, opinions) {
    const characters = Array.from(text);
    const spans = opinions
      .filter(([, , start]) => start !== null && start < characters.length)
      .map(([aspect, polarity, start, end]) => ({ aspect, polarity, start, end }))
      .sort((one, other) => one.end - one.start - (other.end - other.start));
    const edges = spans.flatMap((span) => [span.start, span.end]);
    const cuts = [...new Set([0, ...edges, characters.length])].sort((a, b) => a - b);
    return cuts.slice(1).map((end, index) => {
      const piece = characters.slice(cuts[index], end).join("");
      // Where spans overlap, the shortest gives the colour.
      const over = spans.filter((span) => span.start < end && end <= span.end);
      if (!over.length || !piece) return piece;
      const mark = element("mark", over[0].polarity, piece);
      mark.title = over.map((span) => `${SIGNS[span.polarity]} ${names.get(span.aspect)}`).join("\n");
      return mark;
    });
  }

  function item(review) {
    const verdict =
      review.status === "counted"
        ? element("b", review.polarity, data.words[review.polarity])
        : element("b", "", data.words[review.status]);
    const about = element(
      "p",
      "about",
      verdict,
      review.stars && element("span", "", `★ ${formatNumber(review.stars)}/${data.starScale}`),
      review.date && element("span", "", review.date),
      review.group && element("span", "group", review.group),
      review.mismatch && element("b", "flag", data.words.mismatch),
    );
    const opinions = filter.aspect ? review.opinions.filter(isChosen) : review.opinions;
    const text = element("p", "text", ...marked(review.text, opinions));
    if (review.status === "counted") text.lang = "vi";
    const tags = review.opinions.map(([aspect, polarity]) =>
      element("span", polarity, `${SIGNS[polarity]} ${names.get(aspect)}`),
    );
    return element("li", "", about, element("div", "", text, element("p", "tags", ...tags)));
  }

  function showMore() {
    const list = byId("list");
    list.append(...found.slice(list.children.length, list.children.length + PAGE).map(item));
    const shown = list.children.length;
    byId("more").hidden = shown === found.length;
    byId("shown").textContent = shown === found.length ? "" : say("shown", shown);
  }

  function update() {
    filter = Object.fromEntries(new FormData(form));
    filter.search = plain(filter.search).trim();
    found = data.reviews.filter(fits);
    for (const control of form.elements) {
      control.classList.toggle("active", control.value !== (control.options?.[0].value ?? ""));
    }
    byId("clear").hidden = !form.querySelector(".active");
    byId("found").textContent = say(data.sampled ? "foundInSample" : "found", found.length);
    byId("list").replaceChildren();
    showMore();
  }

  function filterBy(query) {
    form.reset();
    for (const [name, value] of new URLSearchParams(query)) form.elements[name].value = value;
    update();
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => filterBy(""));
  byId("more").addEventListener("click", showMore);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-filter]");
    if (link) filterBy(link.dataset.filter);
  });
  update();
}
