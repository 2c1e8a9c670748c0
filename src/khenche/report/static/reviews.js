{
  const PAGE = 20;
  const SIGNS = { positive: "+", negative: "−", neutral: "○" };
  const form = byId("filters");
  const keyOf = (subject) => data.subjects[subject]?.[0] ?? "";
  const nameOf = (subject) => data.subjects[subject][1];
  let filter, sought, found;

  /** An entity's key ends in "#", and stands for all its aspects. */
  const isAspect = (subject, side) =>
    (keyOf(subject) === filter.aspect ||
      (filter.aspect.endsWith("#") && `${keyOf(subject)}#`.startsWith(filter.aspect))) &&
    (!filter.polarity || side === filter.polarity);
  const isTopic = (subject) => keyOf(subject) === filter.topic;
  const hits = (review) => (sought.length ? matches((review.words ??= wordsOf(review.text)), sought) : []);

  function fits(review) {
    if (filter.status !== "any" && filter.status !== review.status) return false;
    if (filter.group && review.group !== Number(filter.group)) return false;
    if (filter.topic && !review.tags.some(([subject]) => isTopic(subject))) return false;
    if (filter.aspect && !review.tags.some((tag) => isAspect(...tag))) return false;
    if (!filter.aspect && filter.polarity && filter.polarity !== review.polarity) return false;
    return !sought.length || hits(review).length > 0;
  }

  /** The passages that answer the filter or, failing those, all remarks. */
  function passages(review) {
    const chosen = review.marks.filter(([, , side, subjects]) =>
      subjects.some((subject) => (filter.topic ? isTopic(subject) : isAspect(subject, side))),
    );
    const remarks = review.marks.filter(([, , , [first]]) => !keyOf(first).startsWith("rival:"));
    // Offsets count code points, and JavaScript counts UTF-16 units.
    const characters = Array.from(review.text);
    const units = (offset) => characters.slice(0, offset).join("").length;
    return (chosen.length ? chosen : remarks).map(([start, end, side, subjects]) => ({
      start: units(start),
      end: units(end),
      side,
      title: subjects.map(nameOf).join("\n"),
    }));
  }

  function marked(review) {
    const [coloured, searched] = [passages(review), hits(review)];
    const edges = [...coloured, ...searched].flatMap((span) => [span.start, span.end]);
    const cuts = [...new Set([0, ...edges, review.text.length])].sort((a, b) => a - b);
    return cuts.slice(1).map((end, index) => {
      const covers = (span) => span.start < end && end <= span.end;
      const piece = review.text.slice(cuts[index], end);
      if (searched.some(covers)) return element("mark", "hit", piece);
      const passage = coloured.findLast(covers);
      if (!passage) return piece;
      return Object.assign(element("mark", passage.side, piece), { title: passage.title });
    });
  }

  function item(review) {
    const counted = review.status === "counted";
    const about = element(
      "p",
      "about",
      counted
        ? element("b", review.polarity, data.words.polarity[review.polarity])
        : element("b", "", data.words.status[review.status]),
      review.stars && element("span", "", `★ ${formatNumber(review.stars)}/${data.starScale}`),
      review.date && element("span", "", review.date),
      data.groups[review.group] && element("span", "group", data.groups[review.group]),
    );
    const text = element("p", "text", ...marked(review));
    if (counted) text.lang = "vi";
    const tags = review.tags
      .filter(([subject]) => !/:$|^rival:/.test(keyOf(subject)))
      .map(([subject, side]) => element("span", side ?? "alert", `${SIGNS[side] ?? "!"} ${nameOf(subject)}`));
    const made = element("li", "", about, element("div", "", text, element("p", "tags", ...tags)));
    made.tabIndex = -1;
    return made;
  }

  /** Lengthen the list, and give the first new review. */
  function showMore() {
    const list = byId("list");
    const items = found.slice(list.children.length, list.children.length + PAGE).map(item);
    list.append(...items);
    const shown = list.children.length;
    byId("more").hidden = shown === found.length;
    byId("shown").textContent = shown === found.length ? "" : say("shown", shown);
    return items[0];
  }

  /** `total` is how many the whole file has, where a link tells it. */
  function update(total) {
    filter = Object.fromEntries(new FormData(form));
    sought = wordsOf(filter.search);
    found = data.reviews.filter(fits);
    const active = [...form.elements].filter((one) => one.value !== (one.options?.[0].value ?? ""));
    const label = (one) => one.selectedOptions?.[0].text.trim() ?? `“${one.value}”`;
    byId("active").replaceChildren(...active.map((one) => element("li", "", label(one))));
    byId("clear").setAttribute("aria-disabled", !active.length);
    const sentence = total > found.length ? "foundSome" : data.sampled && !total ? "foundInSample" : "found";
    byId("found").textContent = say(sentence, found.length, total);
    byId("list").replaceChildren();
    showMore();
    return new URLSearchParams(active.map((one) => [one.name, one.value]));
  }

  /** The address holds the filter, so that it survives a reload. */
  function change(total) {
    const address = new URL(location.href);
    address.search = update(total);
    try {
      history.replaceState(null, "", address);
    } catch {
      // A sandboxed frame may not change its address.
    }
  }

  function filterBy(query, total) {
    fill(form, query);
    change(total);
  }

  form.addEventListener("input", () => change());
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => filterBy(""));
  byId("more").addEventListener("click", () => showMore().focus());
  onLink("filter", ({ filter, count }) => filterBy(filter, Number(count)));
  fill(form, location.search);
  update();
}
