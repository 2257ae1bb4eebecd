// A column is its title, its key and, for a number, how to show that.
const COST_COLUMNS = [
  ["ms", "median_ms", (ms) => ms.toFixed(4)],
  ["share", "share", percent],
  ["multiply-adds", "multiply_adds", withPrefix],
  ["bytes", "bytes", withPrefix],
  ["GMAC/s", "gmacs_per_second", rounded],
  ["of peak", "share_of_peak", percent],
];
const OPERATOR_COLUMNS = [
  ["op", "op"], ["backend", "backend"], ["kernel", "kernel"], ["steps", "steps", String], ...COST_COLUMNS,
];
const STEP_COLUMNS = [
  ["step", "index", String], ...COST_COLUMNS,
  ["op", "op"], ["backend", "backend"], ["kernel", "kernel"], ["name", "name"],
];
const REFUSAL_COLUMNS = [
  ["node", "name"], ["op", "op"], ["runs on", "backend"], ["refused by", "refuser"], ["because", "reason"],
];

/** A click on a title sorts by that column, and another turns the order round. */
function drawTable(columns, records) {
  const style = (show) => (show ? { class: "number" } : {});
  const rows = records.map((record) => ({
    record,
    element: html("tr", "index" in record ? { "data-step": record.index } : {},
      columns.map(([, key, show]) => html("td", style(show), (show ?? String)(record[key])))),
  }));
  const body = html("tbody", {}, rows.map((row) => row.element));
  const titles = columns.map(([title, key, show]) => {
    const cell = html("th", style(show), title);
    let direction = show ? 1 : -1;
    cell.addEventListener("click", () => {
      direction = -direction;
      rows.sort(({ record: a }, { record: b }) => direction * ((a[key] > b[key]) - (a[key] < b[key])));
      for (const row of rows) body.append(row.element);
    });
    return cell;
  });
  return html("table", {}, html("thead", {}, html("tr", {}, titles)), body);
}

function drawRefusals(nodes) {
  if (nodes.length === 0) return html("p", {}, "Every node runs on the first backend that was asked for.");
  return drawTable(REFUSAL_COLUMNS, nodes.flatMap((node) =>
    node.refusals.map(({ backend, reason }) => ({ ...node, refuser: backend, reason }))));
}

function describeStep(step) {
  const costs = COST_COLUMNS.map(([title, key, show]) => `${show(step[key])} ${title}`);
  const facts = [
    ["layers", step.layers.map((layer) => html("div", { title: layer }, layer))],
    ["work", `${step.op} on ${step.backend}, with ${step.kernel}`],
    ["cost", costs.join(" · ")],
  ];
  return html("dl", {}, facts.flatMap(([title, text]) => [html("dt", {}, title), html("dd", {}, text)]));
}
