// One graph, which can be panned and zoomed.

const BOX = { width: 164, height: 54, across: 200, down: 70, characters: 24 };
// The smallest scale at which labels can be read.
const LEGIBLE = 0.85;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Two lines at most. A long label keeps its end, where labels tend to differ.
 * @param {string} label
 */
function wrap(label) {
  const letters = [...label];
  if (letters.length <= BOX.characters) return [label];
  const space = letters.findLastIndex((letter, at) => at <= BOX.characters && " _".includes(letter));
  const cut = space > BOX.characters / 2 ? space + 1 : BOX.characters;
  const rest = letters.slice(cut);
  return [letters.slice(0, cut), rest.length > BOX.characters ? ["…", ...rest.slice(1 - BOX.characters)] : rest].map((line) => line.join(""));
}

/**
 * @param {GraphNode} node
 * @param {Finding[]} findings
 */
function drawBox(node, findings) {
  const own = findings.filter((finding) => finding.node === node.name && finding.level !== "note");
  return svg(
    "g",
    {
      class: `node ${node.kind}${node.name === node.origin ? "" : " helper"}`,
      transform: `translate(${node.column * BOX.across} ${node.row * BOX.down})`,
    },
    svg("title", {}, `${node.label}\n${node.name}`),
    svg("rect", { width: BOX.width, height: BOX.height, rx: 6 }),
    svg("text", { class: "kind", x: 8, y: 14 }, node.kind),
    ...wrap(node.label).map((line, index) => svg("text", { x: 8, y: 30 + index * 15 }, line)),
    own.length > 0 && svg("circle", { cx: BOX.width - 10, cy: 10, r: 5, class: own.some((one) => one.level === "error") ? "error" : "" }),
  );
}

/**
 * @param {GraphNode} from
 * @param {GraphNode} to
 */
function drawLink(from, to) {
  const [left, right] = [from.column * BOX.across + BOX.width, to.column * BOX.across];
  const [start, end] = [from, to].map((node) => node.row * BOX.down + BOX.height / 2);
  const gap = BOX.across - BOX.width;
  return svg("path", { class: "link", d: `M${left} ${start}H${right - gap}C${right} ${start} ${right - gap} ${end} ${right} ${end}` });
}

class Canvas {
  /**
   * @param {string} title
   * @param {GraphNode[]} nodes
   * @param {Finding[]} findings
   * @param {(origin: string) => void} choose
   */
  constructor(title, nodes, findings, choose) {
    this.nodes = nodes;
    this.view = { x: 0, y: 0, scale: 1 };
    this.boxes = nodes.map((node) => drawBox(node, findings));
    this.links = nodes.flatMap((to) => to.inputs.map((input) => ({ ends: [nodes[input], to], path: drawLink(nodes[input], to) })));
    this.layer = svg("g");
    for (const part of [...this.links.map((link) => link.path), ...this.boxes]) this.layer.append(part);
    this.surface = svg("svg", { class: "canvas", role: "img", "aria-label": title }, this.layer);
    const zoom = (/** @type {number} */ factor) => () => this.zoom(factor, this.surface.clientWidth / 2, this.surface.clientHeight / 2);
    const controls = [button("−", zoom(0.8)), button("+", zoom(1.25)), button("Fit", () => this.frame(nodes, 0))];
    const count = html("span", { class: "faint" }, nodes.length ? `${nodes.length} nodes` : "none");
    this.porthole = svg("rect", { class: "porthole" });
    this.element = html("div", {}, html("div", { class: "bar" }, html("strong", {}, title), count, ...controls), this.surface, this.drawMap());
    this.listen(choose);
  }

  /** The whole graph in small, with a frame around what the surface shows. A click moves that frame. */
  drawMap() {
    const width = Math.max(1, ...this.nodes.map((node) => node.column + 1)) * BOX.across;
    const height = Math.max(1, ...this.nodes.map((node) => node.row + 1)) * BOX.down;
    const map = svg("svg", { class: "map", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" });
    for (const { kind, column, row } of this.nodes) {
      map.append(svg("rect", { class: kind, x: column * BOX.across, y: row * BOX.down, width: BOX.width, height: BOX.height }));
    }
    map.append(this.porthole);
    map.addEventListener("click", (event) => {
      const [frame, { scale }] = [map.getBoundingClientRect(), this.view];
      const x = this.surface.clientWidth / 2 - ((event.clientX - frame.left) / frame.width) * width * scale;
      const y = this.surface.clientHeight / 2 - ((event.clientY - frame.top) / frame.height) * height * scale;
      this.move({ x, y, scale });
    });
    return map;
  }

  /** @param {(origin: string) => void} choose */
  listen(choose) {
    let dragged = 0;
    this.surface.addEventListener("pointerdown", () => {
      dragged = 0;
    });
    this.surface.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      this.move({ ...this.view, x: this.view.x + event.movementX, y: this.view.y + event.movementY });
    });
    this.surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      const frame = this.surface.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 500), event.clientX - frame.left, event.clientY - frame.top);
    });
    for (const [index, box] of this.boxes.entries()) {
      box.addEventListener("click", () => dragged < 5 && choose(this.nodes[index].origin));
    }
  }

  /** @param {{x: number, y: number, scale: number}} view */
  move(view) {
    this.view = view;
    this.layer.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    const [x, y, width, height] = [-view.x, -view.y, this.surface.clientWidth, this.surface.clientHeight].map((length) => length / view.scale);
    fill(this.porthole, { x, y, width, height }, []);
  }

  /**
   * Zooms about a point of the surface.
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  zoom(factor, x, y) {
    const scale = Math.min(2.5, Math.max(0.02, this.view.scale * factor));
    const change = scale / this.view.scale;
    this.move({ x: x - (x - this.view.x) * change, y: y - (y - this.view.y) * change, scale });
  }

  /**
   * Centres the nodes. If they do not fit at the scale `least`, it centres `first`, or else shows their top left.
   * @param {GraphNode[]} nodes
   * @param {number} least
   * @param {GraphNode} [first]
   */
  frame(nodes, least, first) {
    if (!nodes.length) return;
    const margin = 16;
    const [columns, rows] = [nodes.map((node) => node.column * BOX.across), nodes.map((node) => node.row * BOX.down)];
    const [left, top] = [Math.min(...columns), Math.min(...rows)];
    const [width, height] = [Math.max(...columns) - left + BOX.width, Math.max(...rows) - top + BOX.height];
    const [across, down] = [this.surface.clientWidth, this.surface.clientHeight];
    const fitting = Math.min(1, (across - 2 * margin) / width, (down - 2 * margin) / height);
    if (fitting < least && first) return void this.frame([first], least);
    const scale = Math.max(least, fitting);
    const [x, y] = [across - width * scale, down - height * scale].map((spare) => Math.max(margin, spare / 2));
    this.move({ x: x - left * scale, y: y - top * scale, scale });
  }

  /**
   * Marks and centres the boxes that stand for one DPE node, and returns them.
   * @param {string} origin
   */
  light(origin) {
    const own = this.nodes.filter((node) => node.origin === origin);
    for (const [index, box] of this.boxes.entries()) box.classList.toggle("lit", own.includes(this.nodes[index]));
    for (const link of this.links) link.path.classList.toggle("lit", link.ends.some((end) => own.includes(end)));
    const main = own.find((node) => node.name === origin);
    this.frame(own.length ? own : this.nodes, LEGIBLE, main);
    return own;
  }
}
