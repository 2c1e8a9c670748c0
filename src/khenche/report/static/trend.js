{
  const SIDES = ["positive", "negative", "neutral"];
  const PRINT_WIDTH = 680;
  // A canvas keeps its colours in print, so these suit both a light and a dark page.
  const COLOURS = { positive: "#3584cf", negative: "#e8751a", text: "#788390", rule: "#8894a233" };
  const { names, ticks, few } = data.trend;
  const holder = byId("chart");
  const form = byId("chart-choice");
  const tooltip = element("div", "tooltip");
  const percent = (share) => `${Math.round(share * 100)}%`;
  let totals, counts, labels;

  /** For each side, its reviews in each period. */
  function countsOf(group, subject) {
    const cells = data.trend.counts[`${group}/${subject}`] ?? [];
    const found = Object.fromEntries(SIDES.map((side) => [side, names.map(() => 0)]));
    for (let at = 0; at < cells.length; at += 4) {
      SIDES.forEach((side, step) => (found[side][cells[at]] = cells[at + 1 + step]));
    }
    return found;
  }

  /** An end of Wilson's 95% interval for a share: the upper for a `z` above zero. */
  const wilson = (count, total, z) =>
    (count + z ** 2 / 2 + z * Math.sqrt((count * (total - count)) / total + z ** 2 / 4)) /
    (total + z ** 2);

  function choose() {
    const choices = form.elements;
    choices.subject.disabled = choices.group.value !== "" && !data.trend.inFull.includes(+choices.group.value);
    if (choices.subject.disabled) choices.subject.value = "";
    const { subject, group } = Object.fromEntries(new FormData(form));
    const mood = countsOf(group, "");
    totals = names.map((_, i) => mood.positive[i] + mood.negative[i] + mood.neutral[i]);
    counts = subject ? countsOf(group, data.subjects.findIndex(([key]) => key === subject)) : mood;
    labels = subject ? data.words.side : data.words.polarity;
    for (const side of SIDES) {
      for (const label of document.querySelectorAll(`.label-${side}`)) label.textContent = labels[side];
    }
    const row = (name, i) => {
      const cells = [totals, counts.negative, counts.neutral, counts.positive];
      const numbers = cells.map((column) => element("td", "", formatNumber(column[i])));
      return totals[i] ? [element("tr", "", element("th", "", name), ...numbers)] : [];
    };
    byId("numbers").querySelector("tbody").replaceChildren(...names.flatMap(row));
  }

  function chosenData() {
    choose();
    const each = (figure) => totals.map((total, i) => (total ? figure(i, total) : null));
    // A topic has only one side.
    const shares = (side) => each((i, total) => (counts[side].some(Boolean) ? counts[side][i] / total : null));
    const bound = (z) => each((i, total) => (counts.negative.some(Boolean) ? wilson(counts.negative[i], total, z) : null));
    const lines = [shares("positive"), shares("negative")];
    const sure = lines.map((line) => line.map((share, i) => (totals[i] >= few ? share : null)));
    return [[...totals.keys()], totals, bound(1.96), bound(-1.96), ...lines, ...sure];
  }

  /** Every period is drawn dashed and hollow, and those with enough reviews again in full. */
  const faint = (side) => ({
    stroke: COLOURS[side],
    width: 1.25,
    dash: [4, 4].map((length) => length * devicePixelRatio),
    points: { show: true, size: 7, width: 1.5, fill: "transparent" },
  });
  const full = (side) => ({
    stroke: COLOURS[side],
    width: 2.5,
    points: { show: true, size: 8, fill: COLOURS[side] },
  });
  const edge = { stroke: "transparent", points: { show: false } };
  const axis = { stroke: COLOURS.text, font: `12px ${getComputedStyle(holder).fontFamily}`, ticks: { show: false } };

  function explain({ cursor: { idx, left }, over }) {
    tooltip.hidden = idx === null || !totals[idx];
    if (tooltip.hidden) return;
    const line = (side) =>
      `${labels[side]}: ${formatNumber(counts[side][idx])} (${percent(counts[side][idx] / totals[idx])})`;
    const total = `${say("reviews")}: ${formatNumber(totals[idx])}`;
    tooltip.textContent = [names[idx], total, line("negative"), line("positive")].join("\n");
    const beside = left > over.clientWidth / 2 ? -tooltip.offsetWidth - 12 : 12;
    tooltip.style.left = `${left + beside}px`;
  }

  const size = (width) => ({ width, height: width < 500 ? 250 : 310 });
  const chart = new uPlot(
    {
      ...size(holder.clientWidth),
      legend: { show: false },
      padding: [12, 12, 0, 0],
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: {
        x: { time: false, range: [-0.5, names.length - 0.5] },
        // The number of reviews stands in a strip below the zero line.
        y: { range: (_, __, most) => [-0.2, 1].map((end) => end * Math.min(1, most * 1.05 || 1)) },
        volume: { range: (_, __, most) => [0, most * 8] },
      },
      axes: [
        {
          ...axis,
          size: 28,
          space: 56,
          incrs: [1, 2, 3, 4, 6, 12, 24, 48],
          grid: { show: false },
          values: (_, places) => places.map((place) => ticks[Math.abs(place)]),
        },
        {
          ...axis,
          size: 44,
          space: 40,
          incrs: [0.01, 0.02, 0.05, 0.1, 0.25, 0.5],
          grid: { stroke: COLOURS.rule, width: 1, filter: (_, at) => at.map((y) => (y < 0 ? null : y)) },
          values: (_, shares) => shares.map((share) => (share < 0 ? "" : percent(share))),
        },
      ],
      series: [
        {},
        { ...edge, scale: "volume", width: 0, fill: "#8894a255", paths: uPlot.paths.bars({ size: [0.6, 40] }) },
        edge,
        edge,
        faint("positive"),
        faint("negative"),
        full("positive"),
        full("negative"),
      ],
      bands: [{ series: [2, 3], fill: `${COLOURS.negative}26` }],
      hooks: { setCursor: [explain] },
    },
    chosenData(),
    holder,
  );
  tooltip.hidden = true;
  chart.over.append(tooltip);

  const fit = (width) => chart.batch(() => chart.setSize(size(width)));
  form.addEventListener("input", () => chart.setData(chosenData()));
  onLink("chart", (link) => {
    fill(form, link.chart);
    chart.setData(chosenData());
  });
  addEventListener("resize", () => fit(holder.clientWidth));
  addEventListener("beforeprint", () => fit(PRINT_WIDTH));
  addEventListener("afterprint", () => fit(holder.clientWidth));
}
