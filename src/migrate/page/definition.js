// The page of one definition, and the choice between the pages.

/** @param {Assessment} definition */
function graphs(definition) {
  const picker = html("select", { "aria-label": "Node" }, html("option", { value: "" }, "Choose a node"));
  for (const name of definition.dpe.map((node) => node.name).sort()) picker.append(html("option", { value: name }, name));
  const canvases = [new Canvas("DPE", definition.dpe, definition.findings, choose), new Canvas("Transform", definition.bdt, definition.findings, choose)];
  const details = html("div", { class: "pair", id: "details" });
  const notes = html("div", { id: "notes" });
  /** @param {string} origin */
  function choose(origin) {
    picker.value = origin;
    history.replaceState(null, "", address(definition, origin));
    const describe = (/** @type {GraphNode} */ node) => [html("h3", {}, `${node.kind} ${node.name}`), ...node.details.map((line) => html("pre", {}, line))];
    details.replaceChildren(...canvases.map((canvas) => html("div", {}, ...canvas.light(origin).flatMap(describe))));
    const own = definition.findings.filter((finding) => finding.node === origin);
    notes.replaceChildren(list(own.map((finding) => [badge(finding.level), ` ${finding.code} `, prose(finding.message), html("div", { class: "faint" }, prose(finding.help))])));
  }
  picker.addEventListener("input", () => choose(picker.value));
  const hint = html("span", { class: "faint" }, "or click one. Drag to pan, scroll to zoom. The conversion adds the dashed boxes.");
  const rows = Math.max(0, ...[...definition.dpe, ...definition.bdt].map((node) => node.row + 1));
  const pair = html("div", { class: "pair", style: `--height: ${Math.min(460, 110 + rows * BOX.down)}px` }, ...canvases.map((canvas) => canvas.element));
  return { element: html("section", {}, html("div", { class: "bar" }, picker, hint), pair, notes, details), choose };
}

/** @param {Verification} verification */
function rowChecks({ outputs, data_sets, branches, branches_reached }) {
  return html(
    "section",
    {},
    html("h2", {}, "Rows"),
    html("p", { class: "faint" }, `${data_sets} generated data sets reached ${branches_reached} of ${branches} filter branches.`),
    list(outputs.map((output) => [badge(output.agreement), " ", prose(`\`${output.name}\` to \`${output.target}\`: ${output.reason ?? `rows compared: ${output.rows}`}`)])),
  );
}

/** @param {NameMapping[]} names */
function nameTable(names) {
  const titles = ["Use", "Object", "Field", "Data Cloud object", "Data Cloud field", "Type"];
  const rows = names.map((name) =>
    tableRow([name.is_written ? "written" : "read", name.object, name.field, name.data_cloud_object, name.data_cloud_field, name.data_cloud_type]),
  );
  return html("table", { id: "names" }, html("thead", {}, html("tr", {}, ...titles.map((title) => html("th", {}, title)))), html("tbody", {}, ...rows));
}

function route() {
  const page = document.getElementById("page");
  const [index, node = ""] = location.hash.slice(1).split("/");
  const definition = index === "" ? undefined : report.definitions[Number(index)];
  if (!page) return;
  page.replaceChildren();
  scrollTo(0, 0);
  if (!definition) return void fill(page, {}, overview());
  const { element, choose } = graphs(definition);
  const made = [definition.transform && `transform \`${definition.transform}\``, definition.companion && `companion \`${definition.companion}\``];
  fill(page, {}, [
    html("a", { href: "#" }, "← All definitions"),
    html("h1", {}, definition.label || definition.name, " ", badge(definition.verdict)),
    html("p", { class: "faint" }, prose([definition.file, ...made].filter(Boolean).join(" · "))),
    list(definition.reasons.map((reason) => [prose(reason)])),
    definition.advice && html("p", { class: "advice" }, "Consider keeping the DPE. ", definition.advice),
    definition.dpe.length > 0 && element,
    definition.verification && rowChecks(definition.verification),
    definition.findings.length > 0 && html("h2", {}, "What to do"),
    ...findingsByAction([definition]),
    definition.names.length > 0 && html("section", {}, html("h2", {}, "Names"), nameTable(definition.names)),
  ]);
  choose(decodeURIComponent(node));
}

addEventListener("hashchange", route);
route();
