const PLOT = { width: 460, height: 300, left: 56, right: 444, top: 10, bottom: 262 };

/** A logarithmic axis over whole powers of ten. */
function logAxis(values, from, to) {
  const low = Math.floor(Math.log10(least(values)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(greatest(values))));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)),
    at: (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low),
  };
}

/** Each tick is its position and its text. */
function drawAxes(xTitle, xTicks, yTitle, yTicks) {
  const { left, right, top, bottom, height } = PLOT;
  const middle = { "text-anchor": "middle" };
  return [
    xTicks.map(([x, text]) => [
      svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom }),
      svg("text", { x, y: bottom + 14, ...middle }, text)]),
    yTicks.map(([y, text]) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y, y2: y }),
      svg("text", { x: left - 4, y: y + 4, "text-anchor": "end" }, text)]),
    svg("text", { x: (left + right) / 2, y: height - 6, ...middle }, xTitle),
    svg("text", { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, ...middle }, yTitle),
  ].flat(2);
}

const plot = (...parts) =>
  svg("svg", { class: "plot", viewBox: `0 0 ${PLOT.width} ${PLOT.height}` }, ...parts);

function drawRoofs(peaks, slopes, x, y) {
  const highest = greatest(peaks.map(([, rate]) => rate));
  const steepest = greatest(slopes.map(([, slope]) => slope));
  const line = (x1, y1, x2, y2) =>
    svg("path", { class: "roof", d: `M${x.at(x1)},${y.at(y1)} L${x.at(x2)},${y.at(y2)}` });
  const flat = peaks.map(([name, rate]) => [
    line(Math.max(x.ticks[0], rate / steepest), rate, x.ticks.at(-1), rate),
    svg("text", { x: PLOT.right, y: y.at(rate) - 4, "text-anchor": "end" }, `${name} peak, ${rounded(rate)}`)]);
  const sloped = slopes.map(([name, slope]) => {
    const start = Math.max(x.ticks[0], y.ticks[0] / slope);
    const end = highest / slope;
    const angle = Math.atan2(y.at(slope * end) - y.at(slope * start), x.at(end) - x.at(start));
    const place = `translate(${x.at(start)} ${y.at(slope * start)}) rotate(${(angle * 180) / Math.PI})`;
    return [
      line(start, slope * start, end, highest),
      svg("text", { transform: place, x: 10, y: -4 }, `${name}, ${rounded(slope)} GB/s`)];
  });
  return [...flat, ...sloped].flat();
}

function drawRoofline(steps, roofs, palette) {
  const points = steps.filter((step) => step.share_of_peak !== null && step.bytes > 0).map((step) => ({
    step, intensity: step.multiply_adds / step.bytes, rate: step.gmacs_per_second / step.threads,
  }));
  if (points.length === 0) return html("p", {}, "No step multiplies on a processor whose peak is known.");
  const peaks = [["fp32", roofs.fp32_gmacs_per_second], ["int8", roofs.int8_gmacs_per_second]]
    .filter(([name]) => points.some(({ step }) => step.multiplies_bytes === (name === "int8")));
  const slopes = [["cache", roofs.cache_gb_per_second], ["memory", roofs.memory_gb_per_second]];
  const highest = greatest(peaks.map(([, rate]) => rate));
  const corners = slopes.flatMap(([, slope]) => [highest / slope / 3, highest / slope]);
  const x = logAxis([...points.map((point) => point.intensity), ...corners], PLOT.left, PLOT.right);
  const y = logAxis([...points.map((point) => point.rate), 1.2 * highest], PLOT.bottom, PLOT.top);
  const ticks = (axis) => axis.ticks.map((tick) => [axis.at(tick), rounded(tick)]);
  const dots = points.map(({ step, intensity, rate }) =>
    svg("circle", {
      "data-step": step.index, cx: x.at(intensity), cy: y.at(rate), r: 2.5 + 12 * Math.sqrt(step.share),
      fill: palette.solid(step.backend), "fill-opacity": 0.55,
    }, tooltip(step)));
  return plot(
    drawAxes("multiply-adds for each byte", ticks(x), "GMAC/s for each thread", ticks(y)),
    drawRoofs(peaks, slopes, x, y), dots);
}
