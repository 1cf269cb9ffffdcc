// The report's types, and the only ways in which anything gets into the page: always as text.

/**
 * @typedef {{code: string, level: string, message: string, file: string, line: number, node: ?string, help: string}} Finding
 * @typedef {{name: string, label: string, kind: string, origin: string, inputs: number[], column: number, row: number, details: string[]}} GraphNode
 * @typedef {{name: string, target: string, agreement: string, rows: number, reason: ?string}} OutputCheck
 * @typedef {{outputs: OutputCheck[], branches_reached: number, branches: number, data_sets: number}} Verification
 * @typedef {{is_written: boolean, object: string, field: string, data_cloud_object: string, data_cloud_field: string, data_cloud_type: string}} NameMapping
 * @typedef {{name: string, label: string, file: string, verdict: string, reasons: string[], advice: ?string, transform: ?string, companion: ?string, verification: ?Verification, findings: Finding[], names: NameMapping[], dpe: GraphNode[], bdt: GraphNode[]}} Assessment
 * @typedef {{code: string, title: string, explanation: string, action: string}} Action
 * @typedef {{definitions: Assessment[], run_order: string[], actions: Action[]}} MigrationReport
 * @typedef {Node | string | false | null} Child
 */

/** @type {MigrationReport} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "").report;

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} word */
function badge(word) {
  return html("span", { class: `badge ${word}` }, word.replace("-", " "));
}

/**
 * A message, with what stands between backticks as code.
 * @param {string} message
 */
function prose(message) {
  return html("span", {}, ...message.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part)));
}

/** @param {Child[][]} items */
function list(items) {
  return html("ul", {}, ...items.map((parts) => html("li", {}, ...parts)));
}

/** @param {Child[]} cells */
function tableRow(cells) {
  return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
}

/**
 * @param {string} label
 * @param {() => void} act
 */
function button(label, act) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", act);
  return element;
}

/**
 * The address of a definition's page, with a node chosen if one is given.
 * @param {Assessment} definition
 * @param {?string} [node]
 */
function address(definition, node) {
  return `#${report.definitions.indexOf(definition)}${node ? `/${encodeURIComponent(node)}` : ""}`;
}
