// Draws a tree as a flame graph, and lets the reader point at it and move in it.
import { data, isDiff, OTHER } from "./data.js";
import { element, find, integer, sharesText } from "./dom.js";
import { state, update } from "./state.js";

const ROW_HEIGHT = 18;
const LEAST_WIDTH = 1.5;

/**
 * @typedef {object} Picture
 * @property {import("./tree.js").Tree} tree
 * @property {Float64Array} widths
 * @property {number} zoom
 * @property {boolean} isDark
 * @property {((node: number) => boolean) | undefined} isLit If there is one, other frames fade.
 *
 * @typedef {{node: number, x: number, width: number, isFolded?: boolean}} Box A folded one stands for the children
 *   of `node` that are too narrow to draw.
 */

/** @param {string} text */
function hashOf(text) {
  let hash = 7;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 8;
}

export class Flame {
  #frame = find("#flame", HTMLElement);
  #canvas = find("canvas", HTMLCanvasElement);
  #tooltip = find("#tooltip", HTMLElement);
  /** @type {Box[][]} By depth. */
  #rows = [];
  #cursor = 0;

  /** @param {Picture} picture */
  constructor(picture) {
    this.picture = picture;
    this.#frame.addEventListener("scroll", () => this.#paint());
    for (const type of ["focus", "blur"]) this.#frame.addEventListener(type, () => this.#paint());
    this.#frame.addEventListener("keydown", (event) => this.#press(event));
    this.#canvas.addEventListener("mousemove", (event) => this.#point(event));
    this.#canvas.addEventListener("mouseleave", () => (this.#tooltip.hidden = true));
    this.#canvas.addEventListener("click", (event) => {
      const box = this.#boxAt(event);
      if (box) this.#zoomTo(box.node);
    });
    new ResizeObserver(() => this.show(this.picture)).observe(this.#frame);
  }

  /** @param {Picture} picture */
  show(picture) {
    const hasMoved = picture.tree !== this.picture.tree || picture.zoom !== this.picture.zoom;
    this.picture = picture;
    this.#layOut();
    find("#extent", HTMLElement).style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    if (hasMoved) {
      this.#tooltip.hidden = true;
      this.#cursor = picture.zoom;
      this.#frame.scrollTop = (picture.tree.depths[picture.zoom] - 3) * ROW_HEIGHT;
    }
    this.#moveTo(this.#cursor, false);
  }

  #layOut() {
    const { tree, widths, zoom } = this.picture;
    const width = this.#frame.clientWidth;
    const scale = width / (widths[zoom] || 1);
    this.#rows = [];
    for (let node = zoom; node >= 0; node = tree.parents[node]) this.#rows.push([{ node, x: 0, width }]);
    this.#rows.reverse();
    for (let row = this.#rows[this.#rows.length - 1]; ;) {
      /** @type {Box[]} */
      const below = [];
      for (const parent of row.filter((box) => !box.isFolded)) {
        let { x } = parent;
        let folded = 0;
        for (const node of tree.children(parent.node).sort((a, b) => widths[b] - widths[a])) {
          const own = widths[node] * scale;
          if (own < LEAST_WIDTH || tree.ids[node] === OTHER) {
            folded += own;
          } else {
            below.push({ node, x, width: own });
            x += own;
          }
        }
        if (folded > 0) below.push({ node: parent.node, x, width: folded, isFolded: true });
      }
      if (below.length === 0) break;
      this.#rows.push((row = below));
    }
  }

  /** @param {Box} box */
  #colourOf({ node, isFolded }) {
    const { tree, isDark } = this.picture;
    const grey = isDark ? "hsl(220 8% 27%)" : "hsl(220 10% 87%)";
    if (isFolded || node === 0) return grey;
    if (isDiff) {
      const { before, after } = tree.total(node);
      // A change counts beside the frame's own size, and less where that is too small to trust.
      const strength = Math.min(
        1,
        (2 * Math.abs(after - before)) / (Math.max(Math.abs(before), Math.abs(after)) + 0.2),
      );
      const hue = after > before ? 28 : 210;
      return `hsl(${hue} ${85 * Math.sqrt(strength)}% ${isDark ? 30 + 9 * strength : 88 - 27 * strength}%)`;
    }
    const id = tree.ids[node];
    const hue = data.objects[id].startsWith("[kernel") ? 195 : [28, 48, 8, 95, 150, 330][hashOf(data.objects[id]) % 6];
    const shade = hashOf(data.names[id]);
    return `hsl(${hue + (shade % 17) - 8} ${isDark ? 48 : 78}% ${(isDark ? 31 : 70) + (shade % 9)}%)`;
  }

  #paint() {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.#frame;
    const { tree, isDark, isLit, zoom } = this.picture;
    const canvas = this.#canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const ink = isDark ? "#f2f4f7" : "#16181d";
    const end = Math.min(this.#rows.length, (scrollTop + height) / ROW_HEIGHT);
    for (let depth = Math.floor(scrollTop / ROW_HEIGHT); depth < end; depth++) {
      const y = depth * ROW_HEIGHT - scrollTop;
      for (const box of this.#rows[depth]) {
        const inner = box.width > 3 ? box.width - 1 : box.width;
        const isFaded = isLit ? box.isFolded || !isLit(box.node) : depth < tree.depths[zoom];
        pen.globalAlpha = isFaded ? 0.3 : 1;
        // In a diff the colours mean something, so they stay.
        pen.fillStyle = isLit && !isFaded && !isDiff ? (isDark ? "#8a4fd8" : "#c9a2ff") : this.#colourOf(box);
        pen.fillRect(box.x, y, inner, ROW_HEIGHT - 1);
        if (isDiff && !box.isFolded && tree.total(box.node).after === 0) hatch(pen, box.x, y, inner, isDark);
        pen.globalAlpha = isFaded ? 0.65 : 1;
        pen.fillStyle = pen.strokeStyle = ink;
        if (inner > 28) pen.fillText(fitted(pen, this.#nameOf(box), inner - 8), box.x + 4, y + ROW_HEIGHT / 2);
        if (box.node === this.#cursor && !box.isFolded && this.#frame.matches(":focus-visible")) {
          pen.strokeRect(box.x + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
        }
      }
    }
  }

  /** @param {Box} box */
  #nameOf({ node, isFolded }) {
    return isFolded ? data.names[OTHER] : node === 0 ? "all" : data.names[this.picture.tree.ids[node]];
  }

  /** @param {Box} box Returns the lines that describe it. */
  #describe(box) {
    const { tree } = this.picture;
    if (!box.isFolded) {
      const { node } = box;
      const figures = [`Total ${sharesText(tree.total(node))}`, `Self ${sharesText(tree.self(node))}`];
      const samples = `${integer(tree.samples(node))} samples${isDiff ? " after" : ""}`;
      return [this.#nameOf(box), data.objects[tree.ids[node]], ...figures, samples].filter((line) => line);
    }
    const drawn = new Set(this.#rows[tree.depths[box.node] + 1].map((sibling) => sibling.node));
    const sum = { before: 0, after: 0 };
    for (const child of tree.children(box.node).filter((node) => !drawn.has(node))) {
      sum.before += tree.total(child).before;
      sum.after += tree.total(child).after;
    }
    return [this.#nameOf(box), "Frames too small to draw", `Total ${sharesText(sum)}`];
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.#frame.scrollTop) / ROW_HEIGHT)];
    return row?.find((box) => box.x <= offsetX && offsetX < box.x + box.width);
  }

  /** @param {MouseEvent} event */
  #point(event) {
    const box = this.#boxAt(event);
    const tooltip = this.#tooltip;
    tooltip.hidden = !box;
    if (!box) return;
    const [name, ...lines] = this.#describe(box);
    tooltip.replaceChildren(element("h2", "", name), ...lines.map((line) => element("div", "", line)));
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8))}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  }

  /** @param {number} node */
  #zoomTo(node) {
    update({
      zoom: String(node),
      ...(node > 0 && {
        tab: "functions",
        sort: state.tab === "functions" ? state.sort : "",
        row: String(this.picture.tree.ids[node]),
      }),
    });
  }

  /**
   * @param {number} node
   * @param {boolean} scrolls
   */
  #moveTo(node, scrolls) {
    this.#cursor = node;
    find("#status", HTMLElement).textContent = this.#describe({ node, x: 0, width: 0 }).join(" \u00b7 ");
    const top = this.picture.tree.depths[node] * ROW_HEIGHT;
    const frame = this.#frame;
    if (scrolls) frame.scrollTop = Math.max(Math.min(frame.scrollTop, top), top + ROW_HEIGHT - frame.clientHeight);
    this.#paint();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { tree, zoom } = this.picture;
    const nodesAt = (/** @type {number} */ depth) =>
      (this.#rows[depth] ?? []).filter((box) => !box.isFolded).map((box) => box.node);
    const depth = tree.depths[this.#cursor];
    const row = nodesAt(depth);
    /** @type {Record<string, number | undefined>} */
    const moves = {
      ArrowLeft: row[row.indexOf(this.#cursor) - 1],
      ArrowRight: row[row.indexOf(this.#cursor) + 1],
      ArrowUp: Math.max(0, tree.parents[this.#cursor]),
      ArrowDown: nodesAt(depth + 1).find((node) => tree.parents[node] === this.#cursor),
    };
    if (event.key in moves) this.#moveTo(moves[event.key] ?? this.#cursor, true);
    else if (event.key === "Enter") this.#zoomTo(this.#cursor);
    else if (event.key === "Backspace") this.#zoomTo(Math.max(0, tree.parents[zoom]));
    else return;
    event.preventDefault();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} room
 */
function fitted(pen, text, room) {
  const fits = (/** @type {string} */ name) => name.length < room / 4 && pen.measureText(name).width <= room;
  if (fits(text)) return text;
  const unqualified = text.replace(/^(\w+::)+/, "");
  if (fits(unqualified)) return unqualified;
  let shown = unqualified.slice(0, room / 4);
  for (let width; shown && (width = pen.measureText(`${shown}\u2026`).width) > room;) {
    shown = shown.slice(0, Math.min(shown.length - 1, (shown.length * room) / width));
  }
  return `${shown}\u2026`;
}

/**
 * Marks a frame that vanished, in a way that needs no colour.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {boolean} isDark
 */
function hatch(pen, x, y, width, isDark) {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, width, ROW_HEIGHT - 1);
  pen.clip();
  pen.beginPath();
  for (let start = x - (x % 6) - ROW_HEIGHT; start < x + width; start += 6) {
    pen.moveTo(start, y + ROW_HEIGHT);
    pen.lineTo(start + ROW_HEIGHT, y);
  }
  pen.strokeStyle = isDark ? "#16181d90" : "#ffffffa0";
  pen.stroke();
  pen.restore();
}
