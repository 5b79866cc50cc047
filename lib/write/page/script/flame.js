// Draws a tree as a flame graph, and lets the reader point at it and move in it.
import { addTo, data, isDiff, labelOf, OTHER, shortNameOf, STATES, wholeLabelOf, zero } from "./data.js";
import { element, find } from "./dom.js";
import { counted, integer } from "./figures.js";
import { state, update } from "./state.js";

// These are in pixels.
const ROW_HEIGHT = 18;
/** Narrower frames could not be told apart, so they are drawn as one box. */
const MIN_FRAME_WIDTH = 1.5;
/** A narrower box has no gap after it, as that would take much of its width. */
const MIN_WIDTH_FOR_GAP = 3;
/** A narrower box has no space for two characters and an ellipsis. */
const MIN_WIDTH_FOR_LABEL = 28;
const LABEL_PADDING = 4;
/** No usual name is narrower for each character, so a long one can be cut before it is measured. */
const MIN_CHARACTER_WIDTH = 4;
const HATCH_SPACING = 6;

/** After a zoom this many callers stay in view, to go back by. */
const CALLERS_IN_VIEW = 2;
/** In percent. It is added to a frame's size, so that noise in a tiny frame gets no strong colour. */
const NOISE_SHARE = 0.2;
/** A frame that changed by this part of its size has the full colour. */
const FULL_COLOUR_CHANGE = 0.5;

/**
 * @typedef {import("./frame.js").Frame} Frame
 *
 * @typedef {object} Picture
 * @property {Frame} zoom The frame that fills the width.
 * @property {Frame} target The frame to bring into view: `zoom`, or one below it.
 * @property {string} widths
 * @property {boolean} isDark
 * @property {((frame: Frame) => boolean) | undefined} isHighlighted If there is one, other frames fade.
 * @property {() => boolean[]} [sought] By function, those that are highlighted wherever they are.
 *
 * @typedef {{frame: Frame, x: number, width: number, narrow?: Frame[], holdsSought?: boolean}} Box With `narrow`,
 *   it stands for those children of `frame`, which are too narrow to draw.
 */

/** @param {string} text */
function hashOf(text) {
  let hash = 7;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 8;
}

/** @param {Box} box */
const nameOf = ({ frame, narrow }) =>
  narrow ? `${integer(narrow.length)} more` : frame.parent ? labelOf(frame.id) : "all";

/** @param {Box} box Returns its name, and then the lines that describe it. */
function describe(box) {
  const { frame, narrow } = box;
  const { measure, countsSamples } = frame.profile;
  if (narrow) {
    const sum = narrow.reduce((total, child) => addTo(total, child.total), zero());
    return [
      nameOf(box),
      `${counted(narrow.length, "frame")} too narrow to draw; a click opens the widest`,
      measure.text(sum),
    ];
  }
  const total = measure.text(frame.total);
  let figures = [`Total on this path ${total}`, `Self on this path ${measure.text(frame.self)}`];
  if (!frame.parent) figures = [total];
  else if (frame.isBottomUp && frame.depth === 1) figures = [`Self ${total}`];
  else if (frame.isBottomUp) figures = [`Self of ${shortNameOf(frame.pathFromRoot()[1].id)} on this path ${total}`];
  if (frame.byState.some((period, state) => period && state > 0)) {
    const parts = frame.byState.flatMap((period, state) =>
      period ? [`${STATES[state]} ${measure.amount(period, "after").short}`] : [],
    );
    figures.push(parts.join(", "));
  }
  const where = frame.parent && frame.id === OTHER ? "Frames that this page leaves out" : data.objects[frame.id];
  return [nameOf(box), where, ...figures, countsSamples ? measure.samplesText(frame.count) : ""].filter((line) => line);
}

/**
 * @param {Box} box
 * @param {boolean} isDark
 */
function colourOf({ frame, narrow }, isDark) {
  if (narrow || frame.id === OTHER) return isDark ? "hsl(220 8% 27%)" : "hsl(220 10% 87%)";
  if (isDiff) {
    const { measure } = frame.profile;
    const change = measure.change(frame.total);
    const size = Math.max(
      Math.abs(measure.share(frame.total.before, "before")),
      Math.abs(measure.share(frame.total.after, "after")),
    );
    // The colour shows the change relative to the frame's own size.
    const strength = Math.min(1, Math.abs(change) / FULL_COLOUR_CHANGE / (size + NOISE_SHARE));
    const hue = change > 0 ? 28 : 210;
    return `hsl(${hue} ${85 * Math.sqrt(strength)}% ${isDark ? 30 + 9 * strength : 88 - 27 * strength}%)`;
  }
  const object = data.objects[frame.id];
  const shade = hashOf(data.names[frame.id]);
  const isWaiting = 2 * Math.abs(frame.byState[0]) < Math.abs(frame.total.after);
  if (isWaiting) return `hsl(${232 + (shade % 9) - 4} ${isDark ? 30 : 55}% ${(isDark ? 33 : 80) + (shade % 7)}%)`;
  const hue = object.startsWith("[kernel") ? 195 : [28, 48, 8, 95, 150, 330][hashOf(object) % 6];
  return `hsl(${hue + (shade % 17) - 8} ${isDark ? 48 : 78}% ${(isDark ? 31 : 70) + (shade % 9)}%)`;
}

export class Flame {
  #view = find("#flame", HTMLElement);
  #canvas = find("canvas", HTMLCanvasElement);
  #tooltip = find("#tooltip", HTMLElement);
  /** @type {Box[][]} By depth. */
  #rows = [];
  #hint = "";

  /** @param {Picture} picture */
  constructor(picture) {
    this.picture = picture;
    this.cursor = picture.target;
    for (const type of ["scroll", "focus", "blur"]) this.#view.addEventListener(type, () => this.#paint());
    this.#view.addEventListener("keydown", (event) => this.#press(event));
    this.#canvas.addEventListener("mousemove", (event) => this.#point(event));
    this.#canvas.addEventListener("mouseleave", () => (this.#tooltip.hidden = true));
    this.#canvas.addEventListener("click", (event) => {
      const box = this.#boxAt(event);
      if (!box) return;
      const width = (/** @type {Frame} */ frame) => frame.width(this.picture.widths);
      this.#zoomTo(box.narrow?.reduce((a, b) => (width(b) > width(a) ? b : a)) ?? box.frame);
    });
    this.show(picture, true);
    new ResizeObserver(() => this.show(this.picture)).observe(this.#view);
  }

  /** @param {Picture} picture */
  show(picture, hasMoved = picture.zoom !== this.picture.zoom || picture.target !== this.picture.target) {
    this.picture = picture;
    // The height is that of the deepest path, so that a zoom moves nothing below the graph.
    this.#view.style.height = `${(picture.zoom.profile.tree.depth + 1) * ROW_HEIGHT}px`;
    this.#layOut();
    this.#hint = this.#markHidden();
    find("#extent", HTMLElement).style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    if (hasMoved) {
      this.#tooltip.hidden = true;
      this.#view.scrollTop = (picture.zoom.depth - CALLERS_IN_VIEW) * ROW_HEIGHT;
    }
    this.#moveTo(hasMoved ? picture.target : this.cursor, hasMoved);
  }

  #layOut() {
    const { widths, zoom } = this.picture;
    const width = this.#view.clientWidth;
    const scale = width / (zoom.width(widths) || 1);
    this.#rows = zoom.pathFromRoot().map((frame) => [{ frame, x: 0, width }]);
    for (let row = this.#rows[zoom.depth]; ;) {
      /** @type {Box[]} */
      const below = [];
      for (const parent of row.filter((box) => !box.narrow)) {
        const children = parent.frame.children.map((frame) => ({ frame, x: 0, width: frame.width(widths) * scale }));
        let { x } = parent;
        for (const box of children
          .filter((child) => child.width >= MIN_FRAME_WIDTH)
          .sort((a, b) => b.width - a.width)) {
          below.push(Object.assign(box, { x }));
          x += box.width;
        }
        const narrow = children.filter((child) => child.width < MIN_FRAME_WIDTH);
        const rest = narrow.reduce((sum, child) => sum + child.width, 0);
        if (rest > 0) below.push({ frame: parent.frame, x, width: rest, narrow: narrow.map((child) => child.frame) });
      }
      if (below.length === 0) break;
      this.#rows.push((row = below));
    }
  }

  /** If no frame that is sought can be drawn, marks the boxes that hold them. Returns what to tell the reader. */
  #markHidden() {
    const { isHighlighted, sought, zoom } = this.picture;
    const boxes = this.#rows.flat();
    if (!sought || boxes.some((box) => !box.narrow && isHighlighted?.(box.frame))) return "";
    const isUnder = zoom.profile.tree.nodesUnder(sought());
    const holders = boxes.filter((box) => box.narrow?.some((frame) => frame.leadsTo(isUnder)));
    for (const box of holders) box.holdsSought = true;
    if (holders.length > 0) return "What you chose is too narrow to draw. It is within the marked boxes.";
    return zoom.parent
      ? "What you chose is not in this part of the graph."
      : "What you chose has no frame in this graph.";
  }

  #paint() {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.#view;
    const { isDark, isHighlighted, zoom } = this.picture;
    const canvas = this.#canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = canvas.getContext("2d");
    if (!context) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    const textColour = isDark ? "#f2f4f7" : "#16181d";
    const end = Math.min(this.#rows.length, (scrollTop + height) / ROW_HEIGHT);
    for (let depth = Math.floor(scrollTop / ROW_HEIGHT); depth < end; depth++) {
      const y = depth * ROW_HEIGHT - scrollTop;
      for (const box of this.#rows[depth]) {
        const inner = box.width > MIN_WIDTH_FOR_GAP ? box.width - 1 : box.width;
        const isFaded = isHighlighted ? !(box.narrow ? box.holdsSought : isHighlighted(box.frame)) : depth < zoom.depth;
        context.globalAlpha = isFaded ? 0.3 : 1;
        // In a diff the colours mean something, so they stay.
        context.fillStyle =
          isHighlighted && !isFaded && !isDiff ? (isDark ? "#8a4fd8" : "#c9a2ff") : colourOf(box, isDark);
        context.fillRect(box.x, y, box.holdsSought ? Math.max(inner, MIN_WIDTH_FOR_GAP) : inner, ROW_HEIGHT - 1);
        if (isDiff && !box.narrow && box.frame.total.after === 0) hatch(context, box.x, y, inner, isDark);
        context.globalAlpha = isFaded ? 0.65 : 1;
        context.fillStyle = context.strokeStyle = textColour;
        if (inner > MIN_WIDTH_FOR_LABEL)
          context.fillText(
            fitted(context, nameOf(box), inner - 2 * LABEL_PADDING),
            box.x + LABEL_PADDING,
            y + ROW_HEIGHT / 2,
          );
        if (box.frame === this.cursor && !box.narrow && this.#view.matches(":focus-visible")) {
          context.strokeRect(box.x + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
        }
      }
    }
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.#view.scrollTop) / ROW_HEIGHT)];
    return row?.find((box) => box.x <= offsetX && offsetX < box.x + box.width);
  }

  /** @param {MouseEvent} event */
  #point(event) {
    const box = this.#boxAt(event);
    const tooltip = this.#tooltip;
    tooltip.hidden = !box;
    if (!box) return;
    const [short, ...lines] = describe(box);
    const name = box.narrow || !box.frame.parent ? short : wholeLabelOf(box.frame.id);
    tooltip.replaceChildren(element("h2", "", name), ...lines.map((line) => element("div", "", line)));
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 8))}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  }

  /** @param {Frame} frame Its function becomes the chosen one. */
  #zoomTo(frame) {
    const row = frame.id === OTHER ? "" : String(frame.id);
    update({ zoom: frame.key, row, ...(row && state.tab !== "functions" && { tab: "functions", sort: "" }) });
  }

  /**
   * @param {Frame} frame
   * @param {boolean} scrolls
   */
  #moveTo(frame, scrolls) {
    this.cursor = frame;
    const [name, ...figures] = describe({ frame, x: 0, width: 0 });
    find("#status", HTMLElement).replaceChildren(
      ...(this.#hint ? [element("span", "warning", this.#hint), " "] : []),
      element("span", "name", name),
      ["", ...figures].join(" \u00b7 "),
    );
    const top = frame.depth * ROW_HEIGHT;
    const view = this.#view;
    if (scrolls) view.scrollTop = Math.max(Math.min(view.scrollTop, top), top + ROW_HEIGHT - view.clientHeight);
    this.#paint();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { cursor } = this;
    const { zoom } = this.picture;
    const framesAt = (/** @type {number} */ depth) =>
      (this.#rows[depth] ?? []).filter((box) => !box.narrow).map((box) => box.frame);
    const row = framesAt(cursor.depth);
    /** @type {Record<string, Frame | undefined>} */
    const moves = {
      ArrowLeft: row[row.indexOf(cursor) - 1],
      ArrowRight: row[row.indexOf(cursor) + 1],
      ArrowUp: cursor.parent,
      ArrowDown: framesAt(cursor.depth + 1).find((frame) => frame.parent === cursor),
    };
    if (event.key in moves) this.#moveTo(moves[event.key] ?? cursor, true);
    else if (event.key === "Enter") this.#zoomTo(cursor);
    else if (event.key === "Backspace") this.#zoomTo(zoom.parent ?? zoom);
    else return;
    event.preventDefault();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} maxWidth
 */
function fitted(context, text, maxWidth) {
  const fits = (/** @type {string} */ name) =>
    name.length < maxWidth / MIN_CHARACTER_WIDTH && context.measureText(name).width <= maxWidth;
  if (fits(text)) return text;
  const unqualified = text.replace(/^(\w+::)+/, "");
  if (fits(unqualified)) return unqualified;
  let shown = unqualified.slice(0, maxWidth / MIN_CHARACTER_WIDTH);
  for (let width; shown && (width = context.measureText(`${shown}\u2026`).width) > maxWidth;) {
    shown = shown.slice(0, Math.min(shown.length - 1, (shown.length * maxWidth) / width));
  }
  return `${shown}\u2026`;
}

/**
 * Marks a frame that only the baseline has, in a way that needs no colour.
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {boolean} isDark
 */
function hatch(context, x, y, width, isDark) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, ROW_HEIGHT - 1);
  context.clip();
  context.beginPath();
  for (let start = x - (x % HATCH_SPACING) - ROW_HEIGHT; start < x + width; start += HATCH_SPACING) {
    context.moveTo(start, y + ROW_HEIGHT);
    context.lineTo(start + ROW_HEIGHT, y);
  }
  context.strokeStyle = isDark ? "#16181d90" : "#ffffffa0";
  context.stroke();
  context.restore();
}
