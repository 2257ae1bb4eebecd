const BOX = { width: 200, height: 36, gapX: 14, gapY: 14, margin: 40 };

/** The steps that work on data. An edge that met one of the others, such as a view, goes past it. */
function workingSteps(steps) {
  const standIns = [];
  const boxes = [];
  for (const step of steps) {
    const sources = [...new Set(step.sources.flatMap((source) => standIns[source]))];
    const box = { step, sources };
    const works = step.median_ms > 0 && step.bytes > 0;
    standIns.push(works ? [box] : sources);
    if (works) boxes.push(box);
  }
  return boxes;
}

/** Puts each box in the row below its lowest source, and orders a row by where its sources are. */
function layOut(boxes) {
  const rows = [];
  for (const box of boxes) {
    box.row = 1 + Math.max(-1, greatest(box.sources.map((source) => source.row)));
    (rows[box.row] ??= []).push(box);
  }
  const pitch = BOX.width + BOX.gapX;
  const width = greatest(rows.map((row) => row.length)) * pitch + BOX.margin;
  const middle = ({ sources }) => sources.reduce((sum, { x }) => sum + x, 0) / (sources.length || 1);
  for (const row of rows) {
    row.sort((a, b) => middle(a) - middle(b));
    row.forEach((box, column) => {
      box.x = 2 + column * pitch;
      box.y = 2 + box.row * (BOX.height + BOX.gapY);
    });
  }
  return { width, height: rows.length * (BOX.height + BOX.gapY) };
}

/** An edge that skips rows goes round their right side. */
function edgePath(from, to) {
  if (to.row === from.row + 1) {
    const [x1, x2, y] = [from.x + BOX.width / 2, to.x + BOX.width / 2, to.y - BOX.gapY / 2];
    return `M${x1},${from.y + BOX.height} C${x1},${y} ${x2},${y} ${x2},${to.y}`;
  }
  const [x1, x2] = [from.x + BOX.width, to.x + BOX.width];
  const [y1, y2] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
  const bulge = Math.max(x1, x2) + Math.min(BOX.margin, 12 + 4 * (to.row - from.row));
  return `M${x1},${y1} C${bulge},${y1} ${bulge},${y2} ${x2},${y2}`;
}

function drawBox({ step, x, y }, palette) {
  const most = 30;
  const title = step.op.length > most ? `${step.op.slice(0, most - 1)}…` : step.op;
  const facts = `${rounded(step.median_ms)} ms · ${percent(step.share)} · ${step.backend}`;
  const frame = {
    "data-step": step.index, x, y, width: BOX.width, height: BOX.height, rx: 5,
    fill: palette.shade(step), stroke: palette.solid(step.backend),
  };
  return svg("g", {},
    svg("rect", frame, tooltip(step)),
    svg("text", { x: x + 7, y: y + 15 }, title),
    svg("text", { x: x + 7, y: y + 29 }, facts));
}

function drawGraph(steps, palette) {
  const boxes = workingSteps(steps);
  if (boxes.length === 0) return html("p", {}, "No step does any work.");
  const size = layOut(boxes);
  const edges = boxes.flatMap((box) =>
    box.sources.map((source) => svg("path", { class: "edge", d: edgePath(source, box) })));
  return svg("svg", size, edges, boxes.map((box) => drawBox(box, palette)));
}

function drawLegend(palette) {
  const entry = (backend) =>
    html("span", {}, html("span", { class: "swatch", style: `background: ${palette.solid(backend)}` }), backend);
  return html("span", {}, palette.backends.map((backend) => [entry(backend), " "]).flat(), "— deeper is slower");
}
