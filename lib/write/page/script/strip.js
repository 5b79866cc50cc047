// Each busy thread's states over time, with the spikes marked. Dragging across it chooses a range.
import { isInScope, STATES } from "./data.js";
import { element, find } from "./dom.js";
import { counted } from "./figures.js";
import { rangeText } from "./range.js";
import { update } from "./state.js";

/** More lanes would push the flame graph off the screen, so the last has all other threads. */
const MAX_LANES = 6;
/** In pixels. A pointer that moves less has clicked, not dragged. */
const MIN_DRAG = 3;
/** More would not fit a narrow window. */
const MAX_TICKS = 8;
/** From the bottom up, as indexes of `STATES`: running, preempted, unknown, blocked. */
const STACKING_ORDER = [0, 2, 3, 1];
const SVG = "http://www.w3.org/2000/svg";

/**
 * @typedef {import("./data.js").Time} Time
 * @typedef {{name: string, running: number, nrThreads: number, periods: Float64Array[]}} Lane `periods` go by state
 *   and then by slice.
 */

/**
 * @param {import("./data.js").PageEvent} event
 * @param {Time} time
 * @param {import("./call_tree.js").CallTree} tree
 * @param {import("./data.js").Scope} scope
 */
function lanesOf(event, time, { paths, cells }, scope) {
  const index = event.scopes.indexOf(scope);
  /** @type {Map<number, Lane>} By the scope of its thread, which is 0 for those that have none. */
  const byThread = new Map();
  const byContext = event.contexts.map((context) => {
    if (!isInScope(context, index)) return undefined;
    const [, , thread, state] = context;
    const lane = byThread.get(thread) ?? {
      name: thread > 0 ? event.scopes[thread].name : event.nrUnlisted.thread > 0 ? "Other threads" : "All",
      running: 0,
      nrThreads: thread > 0 ? 1 : Math.max(1, event.nrUnlisted.thread),
      periods: STATES.map(() => new Float64Array(time.nrSlices + 1)),
    };
    byThread.set(thread, lane);
    return { lane, state };
  });
  paths.contexts.forEach((context, path) => {
    const place = byContext[context];
    if (!place) return;
    for (let cell = path > 0 ? paths.cellEnds[path - 1] : 0; cell < paths.cellEnds[path]; cell++) {
      place.lane.periods[place.state][cells.slices[cell]] += Math.abs(cells.periods[cell]) / event.divisors[0];
    }
    if (place.state === 0) place.lane.running += Math.abs(paths.periods[path]);
  });
  const lanes = [...byThread.values()].sort((a, b) => +(a.nrThreads > 1) - +(b.nrThreads > 1) || b.running - a.running);
  for (const lane of lanes.splice(MAX_LANES)) {
    const rest = lanes[MAX_LANES - 1];
    rest.name = counted((rest.nrThreads += lane.nrThreads), "more thread");
    lane.periods.forEach((periods, state) => periods.forEach((each, slice) => (rest.periods[state][slice] += each)));
  }
  return lanes;
}

/**
 * Stacks the states, with running at the bottom.
 * @param {Lane} lane
 * @param {number} minScale The smallest period that fills the height.
 */
function drawingOf({ periods }, minScale) {
  const width = periods[0].length - 1;
  const tops = new Float64Array(width + 1);
  const layers = STACKING_ORDER.map((state) => {
    for (let slice = 1; slice <= width; slice++) tops[slice] += periods[state][slice];
    return { state, heights: tops.slice(1) };
  });
  const full = Math.max(minScale, ...tops);
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", `0 0 ${width} 100`);
  drawing.setAttribute("preserveAspectRatio", "none");
  for (const { state, heights } of layers.reverse().filter((layer) => periods[layer.state].some((each) => each))) {
    const outline = [...heights].map((height) => `V${(100 - (100 * height) / full).toFixed(1)}h1`);
    const path = drawing.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("class", STATES[state]);
    path.setAttribute("d", `M0 100${outline.join("")}V100z`);
  }
  return drawing;
}

/**
 * @param {HTMLElement} box
 * @param {Time} time
 * @param {{first: number, last: number}} range
 */
function placeOver(box, { nrSlices }, { first, last }) {
  box.hidden = false;
  box.style.left = `${(100 * (first - 1)) / nrSlices}%`;
  box.style.width = `${(100 * (last - first + 1)) / nrSlices}%`;
  return box;
}

/**
 * Ticks at round times of the recording's clock, which is that of ranges.
 * @param {Time} time
 */
function axisOf({ start, sliceLength, nrSlices }) {
  const length = sliceLength * nrSlices;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(length / MAX_TICKS)));
  const step = power * ([1, 2, 5].find((factor) => factor * power * MAX_TICKS >= length) ?? 10);
  const digits = Math.max(0, 9 - Math.floor(Math.log10(step)));
  const first = Math.ceil(start / step) * step;
  const ticks = Array.from({ length: MAX_TICKS + 1 }, (_, index) => first + index * step)
    .filter((at) => at < start + length)
    .map((at) => {
      const tick = element("span", "", `${(at / 1e9).toFixed(digits)} s`);
      tick.style.left = `${(100 * (at - start)) / length}%`;
      return tick;
    });
  return Object.assign(element("div", "", ...ticks), { id: "axis" });
}

/** @param {{first: number, last: number} | undefined} range */
export const chooseRange = (range) => update({ range: range ? `${range.first}-${range.last}` : "", zoom: "", row: "" });

/**
 * @param {HTMLElement} plot
 * @param {Time} time
 */
function connectDragging(plot, time) {
  /** @type {{slice: number, x: number} | undefined} */
  let anchor;
  const sliceAt = (/** @type {number} */ x) => {
    const { left, width } = plot.getBoundingClientRect();
    return Math.max(1, Math.min(time.nrSlices, Math.floor(((x - left) / width) * time.nrSlices) + 1));
  };
  const rangeTo = (/** @type {number} */ x) =>
    anchor && Math.abs(x - anchor.x) >= MIN_DRAG
      ? { first: Math.min(anchor.slice, sliceAt(x)), last: Math.max(anchor.slice, sliceAt(x)) }
      : undefined;
  plot.addEventListener("pointerdown", ({ button, target, clientX, pointerId }) => {
    if (button !== 0 || target instanceof HTMLButtonElement) return;
    anchor = { slice: sliceAt(clientX), x: clientX };
    plot.setPointerCapture(pointerId);
  });
  plot.addEventListener("pointermove", ({ clientX }) => {
    const range = rangeTo(clientX);
    if (range) showRange(time, range);
  });
  plot.addEventListener("pointerup", ({ clientX }) => {
    if (anchor) chooseRange(rangeTo(clientX));
  });
  plot.addEventListener("lostpointercapture", () => (anchor = undefined));
}

/**
 * @param {import("./data.js").PageEvent} event
 * @param {import("./call_tree.js").CallTree} tree
 * @param {import("./data.js").Scope} scope
 */
export function showStrip(event, tree, scope) {
  const { time } = event;
  find("#time", HTMLElement).hidden = !time;
  if (!time) return;
  const lanes = lanesOf(event, time, tree, scope);
  const marks = time.spikes.map((spike, index) => {
    const mark = placeOver(element("button", "", `${index + 1} ${spike.cause}`), time, spike);
    mark.title = `Spike ${index + 1}: ${spike.cause} in ${spike.thread || "all threads"}, ${rangeText(time, spike)}`;
    mark.addEventListener("click", () => chooseRange(spike));
    return mark;
  });
  const names = [...lanes.map((lane) => lane.name), ...(marks.length > 0 ? ["Spikes"] : [])];
  const minScale = event.units[0] === "nanoseconds" ? time.sliceLength : 1;
  const chosen = Object.assign(element("div", ""), { id: "chosen" });
  const plot = element("div", "", ...lanes.map((lane) => drawingOf(lane, minScale)), ...marks, chosen);
  plot.id = "plot";
  plot.style.gridRow = `1 / span ${Math.max(1, names.length)}`;
  connectDragging(plot, time);
  find("#lanes", HTMLElement).replaceChildren(...names.map((name) => element("span", "", name)), plot, axisOf(time));
  find("#chains", HTMLElement).replaceChildren(
    ...time.spikes.flatMap(({ chain }, index) => (chain ? [element("p", "", `Spike ${index + 1}: ${chain}`)] : [])),
  );
  find("#states", HTMLElement).hidden = event.contexts.every(([, , , state]) => state === 0);
}

/**
 * @param {Time} time
 * @param {{first: number, last: number} | undefined} range
 */
export function showRange(time, range) {
  const chosen = find("#chosen", HTMLElement);
  if (range) placeOver(chosen, time, range);
  else chosen.hidden = true;
  find("#range", HTMLElement).textContent = range
    ? rangeText(time, range)
    : `${rangeText(time, { first: 1, last: time.nrSlices })}. Drag to choose a range.`;
  find("#whole", HTMLElement).hidden = !range;
}
