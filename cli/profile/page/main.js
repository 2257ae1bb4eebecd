const report = JSON.parse(document.getElementById("report").textContent);
const steps = report.nodes.map((step, index) => ({ ...step, index }));
const palette = new Palette(steps);
const show = (id, ...content) => document.getElementById(id).replaceChildren(...content);

/** Marks a step wherever the page draws it. */
function choose(index) {
  for (const element of document.querySelectorAll("[data-step]")) {
    element.classList.toggle("chosen", Number(element.dataset.step) === index);
  }
  show("chosen", describeStep(steps[index]));
}

const totals = [
  [`A run (median of ${report.runs})`, `${rounded(report.median_ms)} ms`],
  [`Its ${steps.length} steps`, `${rounded(report.steps_ms)} ms`],
  ["Multiply-adds", withPrefix(steps.reduce((sum, step) => sum + step.multiply_adds, 0))],
  ["Arena", withPrefix(report.arena_bytes, "B")],
  ["Threads", String(Math.max(1, greatest(steps.map((step) => step.threads))))],
  ...(report.roofs ? [["Instruction set", report.roofs.isa]] : []),
];

document.title = `${report.model} – Pinnace profile`;
show("model", report.model);
show("totals", ...totals.map(([title, text]) => html("div", {}, html("dt", {}, title), html("dd", {}, text))));
show("legend", drawLegend(palette));
show("graph", drawGraph(steps, palette));
show("operators", drawTable(OPERATOR_COLUMNS, report.operators));
show("roofline", drawRoofline(steps, report.roofs, palette));
show("arena", drawArena(steps, report.arena_bytes, palette));
show("refusals", drawRefusals(report.refused));
show("steps", drawTable(STEP_COLUMNS, steps));

if (steps.length > 0) choose(steps.findIndex((step) => step.median_ms === palette.longest));
document.addEventListener("click", ({ target }) => {
  const index = target.closest("[data-step]")?.dataset.step;
  if (index !== undefined) choose(Number(index));
});
