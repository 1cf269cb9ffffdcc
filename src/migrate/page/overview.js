// The first page: every definition, and the findings by the action that clears them.

const VERDICTS = ["blocked", "review", "ready"];

/** @param {Assessment} definition */
function agreement(definition) {
  const found = definition.verification?.outputs.map((output) => output.agreement) ?? [];
  return ["different", "not-verified", "same"].find((word) => found.includes(word)) ?? "not-run";
}

/** @param {Assessment} definition */
function runPlace(definition) {
  return definition.transform ? report.run_order.indexOf(definition.name) + 1 : Number.POSITIVE_INFINITY;
}

/** @type {{title: string, key: (one: Assessment) => string | number, cell?: (one: Assessment) => Child}[]} */
const COLUMNS = [
  {
    title: "Definition",
    key: (one) => one.name.toLowerCase(),
    cell: (one) => html("div", {}, html("a", { href: address(one) }, one.name), html("div", { class: "faint" }, one.label)),
  },
  { title: "Verdict", key: (one) => VERDICTS.indexOf(one.verdict), cell: (one) => badge(one.verdict) },
  { title: "Rows", key: agreement, cell: (one) => badge(agreement(one)) },
  { title: "Run order", key: runPlace, cell: (one) => (one.transform ? String(runPlace(one)) : "") },
  { title: "Nodes", key: (one) => one.dpe.length },
  { title: "Findings", key: (one) => one.findings.length },
  {
    title: "First reason",
    key: (one) => one.reasons[0] ?? "",
    cell: (one) => html("div", {}, prose(one.reasons[0] ?? ""), one.advice && html("div", { class: "faint" }, "Consider keeping the DPE.")),
  },
];

function definitionTable() {
  const order = { column: 1, sign: 1 };
  const search = html("input", { type: "search", placeholder: "Filter by name, object or code", "aria-label": "Filter", size: 34 });
  const options = ["", ...VERDICTS].map((word) => html("option", { value: word }, word || "every verdict"));
  const verdict = html("select", { "aria-label": "Verdict" }, ...options);
  const body = html("tbody");
  const sortBy = (/** @type {number} */ column) => () => {
    Object.assign(order, { column, sign: order.column === column ? -order.sign : 1 });
    show();
  };
  const headings = COLUMNS.map((column, index) => html("th", {}, button(column.title, sortBy(index))));
  const words = (/** @type {Assessment} */ one) =>
    [one.name, one.label, one.file, ...one.findings.map((finding) => finding.code), ...one.names.map((name) => name.object)].join(" ").toLowerCase();
  function show() {
    const { key } = COLUMNS[order.column];
    const shown = report.definitions.filter((one) => one.verdict.includes(verdict.value) && words(one).includes(search.value.toLowerCase()));
    shown.sort((a, b) => order.sign * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
    body.replaceChildren(...shown.map((one) => tableRow(COLUMNS.map((column) => column.cell?.(one) ?? String(column.key(one))))));
    for (const [index, heading] of headings.entries()) {
      heading.setAttribute("aria-sort", index !== order.column ? "none" : order.sign > 0 ? "ascending" : "descending");
    }
  }
  for (const control of [search, verdict]) control.addEventListener("input", show);
  show();
  return [html("div", { class: "bar" }, search, verdict), html("table", { id: "definitions" }, html("thead", {}, html("tr", {}, ...headings)), body)];
}

/**
 * The findings of some definitions, folded under what clears them.
 * @param {Assessment[]} definitions
 */
function findingsByAction(definitions) {
  return report.actions.map(({ code, title, explanation, action }) => {
    const found = definitions.flatMap((one) => one.findings.filter((finding) => finding.code === code).map((finding) => ({ one, finding })));
    const items = found.map(({ one, finding }) => [
      html("a", { href: address(one, finding.node) }, definitions.length > 1 ? one.name : (finding.node ?? `line ${finding.line}`)),
      ": ",
      prose(finding.message),
    ]);
    const count = html("span", { class: "faint" }, ` ${code} ${title}, ${found.length} ${found.length === 1 ? "place" : "places"}`);
    const summary = () => html("summary", {}, badge(found[0].finding.level), " ", prose(action), count);
    return found.length > 0 && html("details", {}, summary(), html("p", { class: "faint" }, prose(explanation)), list(items));
  });
}

/** @returns {Child[]} */
function overview() {
  const counts = VERDICTS.flatMap((word) => [` ${report.definitions.filter((one) => one.verdict === word).length} `, badge(word)]);
  return [
    html("h1", {}, "DPE migration report"),
    html("p", {}, `${report.definitions.length} definitions:`, ...counts),
    html("p", { class: "faint" }, "Rows were compared on generated data, under stated assumptions. Nothing has been deployed or run in an org."),
    ...definitionTable(),
    html("h2", {}, "What to do"),
    ...findingsByAction(report.definitions),
  ];
}
