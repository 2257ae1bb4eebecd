/** Round numbers from 0 to `end`. */
function linearTicks(end) {
  const power = 10 ** Math.floor(Math.log10(end / 2));
  const spacing = Math.max(1, [1, 2, 5, 10].map((n) => n * power).find((size) => end / size < 6));
  return Array.from({ length: Math.floor(end / spacing) + 1 }, (_, i) => i * spacing);
}

/** Each block spans the steps that use it, and the bytes that it takes. */
function drawArena(steps, arenaBytes, palette) {
  if (arenaBytes === 0) return html("p", {}, "No step uses working memory on the host.");
  const x = (index) => PLOT.left + ((PLOT.right - PLOT.left) * index) / steps.length;
  const y = (offset) => PLOT.bottom + ((PLOT.top - PLOT.bottom) * offset) / arenaBytes;
  const drawBlock = (step, { tensor, offset, bytes, last_step }) =>
    svg("rect", {
      "data-step": step.index, x: x(step.index), width: x(last_step + 1) - x(step.index),
      y: y(offset + bytes), height: Math.max(0.5, y(offset) - y(offset + bytes)),
      fill: tensor === "" ? "#c3cad4" : palette.solid(step.backend), "fill-opacity": 0.7,
      stroke: "white", "stroke-width": 0.5,
    }, svg("title", {}, `${tensor || `Scratch of ${step.name}`}\n${bytes} bytes at ${offset}`));
  return plot(
    drawAxes(
      "step (grey is a kernel's scratch)", linearTicks(steps.length).map((index) => [x(index), String(index)]),
      "offset in bytes", linearTicks(arenaBytes).map((offset) => [y(offset), withPrefix(offset)])),
    steps.flatMap((step) => step.arena.map((block) => drawBlock(step, block))));
}
