{
  const { names, ticks, totals, few, overall } = data.trend;
  const aspects = new Map(data.trend.aspects);
  const holder = byId("chart");
  const choice = byId("trend-aspect");
  const tooltip = element("div", "tooltip");
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const percent = (share) => `${Math.round(share * 100)}%`;
  const periods = totals.map((_, index) => index);
  const PRINT_WIDTH = 680;
  let counts, labels;

  function chosenData() {
    counts = aspects.get(choice.value) ?? overall;
    const { positive, negative, praise, blame } = data.words;
    labels = choice.value ? { positive: praise, negative: blame } : { positive, negative };
    for (const side in labels) byId(`key-${side}`).textContent = labels[side];
    const shares = (side) => totals.map((total, i) => (total ? counts[side][i] / total : null));
    const bound = (which) => counts.interval.map((bounds) => bounds && bounds[which]);
    const lines = [shares("positive"), shares("negative")];
    const sure = lines.map((line) => line.map((share, i) => (totals[i] >= few ? share : null)));
    return [periods, totals, bound(1), bound(0), ...lines, ...sure];
  }

  /** Every period is drawn dashed and hollow, and those with enough reviews again in full. */
  const faint = (side) => ({
    stroke: colour(side),
    width: 1.25,
    dash: [4, 4].map((length) => length * devicePixelRatio),
    points: { show: true, size: 7, width: 1.5, fill: "#fff" },
  });
  const full = (side) => ({
    stroke: colour(side),
    width: 2.5,
    points: { show: true, size: 8, fill: colour(side) },
  });
  const edge = { stroke: "transparent", points: { show: false } };
  const axis = { stroke: colour("muted"), font: `12px ${style.fontFamily}`, ticks: { show: false } };

  function explain({ cursor: { idx, left }, over }) {
    tooltip.hidden = idx === null || !totals[idx];
    if (tooltip.hidden) return;
    const line = (side) =>
      `${labels[side]}: ${formatNumber(counts[side][idx])} (${percent(counts[side][idx] / totals[idx])})`;
    const total = `${data.words.reviews}: ${formatNumber(totals[idx])}`;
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
        x: { time: false, range: [-0.5, totals.length - 0.5] },
        // The number of reviews stands in a strip below the zero line.
        y: { range: (_, __, most) => [-0.2, 1].map((end) => end * Math.min(1, most * 1.05 || 1)) },
        volume: { range: [0, Math.max(...totals) * 8] },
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
          grid: { stroke: colour("rule"), width: 1, filter: (_, at) => at.map((y) => (y < 0 ? null : y)) },
          values: (_, shares) => shares.map((share) => (share < 0 ? "" : percent(share))),
        },
      ],
      series: [
        {},
        { ...edge, scale: "volume", width: 0, fill: "#d5dae0", paths: uPlot.paths.bars({ size: [0.6, 40] }) },
        edge,
        edge,
        faint("positive"),
        faint("negative"),
        full("positive"),
        full("negative"),
      ],
      bands: [{ series: [2, 3], fill: `${colour("negative")}26` }],
      hooks: { setCursor: [explain] },
    },
    chosenData(),
    holder,
  );
  tooltip.hidden = true;
  chart.over.append(tooltip);

  const fit = (width) => chart.batch(() => chart.setSize(size(width)));
  choice.addEventListener("input", () => chart.setData(chosenData()));
  addEventListener("resize", () => fit(holder.clientWidth));
  addEventListener("beforeprint", () => fit(PRINT_WIDTH));
  addEventListener("afterprint", () => fit(holder.clientWidth));
}
