// What the library wrote into the page. A function is an index into `names`, `objects` and `forms`.

/**
 * @typedef {{before: number, after: number}} Pair A figure for each side. With one side, `before` is 0.
 *
 * @typedef {object} Block
 * @property {string} range
 * @property {number} id Its function.
 * @property {({percent: number, average: number} | null)[]} sides
 *
 * @typedef {object} Scope
 * @property {string} name
 * @property {"all" | "command" | "thread" | "label"} kind
 * @property {string} [key] Of a label, whose value is `name`.
 * @property {number[]} bases By side: the period that shares are of.
 * @property {Block[]} [blocks]
 * @property {{count: number, percent: number}} [otherBlocks] Those that the page leaves out.
 *
 * @typedef {object} Time Slices of it are numbered from 1, and 0 has the samples whose time is not known.
 * @property {number} start In nanoseconds, as is the next.
 * @property {number} sliceLength
 * @property {number} nrSlices
 * @property {{first: number, last: number, cause: string, thread: string, chain: string}[]} spikes Strongest first.
 *   `chain` says who waited for whom, or is empty.
 *
 * @typedef {object} PageEvent
 * @property {string} name
 * @property {string[]} units By side.
 * @property {number[]} divisors By side: what turns a period or a count into an amount, for one run.
 * @property {number} unresolved In percent: the samples that have no symbol, on the side that has most.
 * @property {Pair} [unpaired] In percent: the functions that the other side lacks.
 * @property {Scope[]} scopes The first is of all samples.
 * @property {{command: number, thread: number}} nrUnlisted Those that have no scope.
 * @property {number[][]} contexts Each is a side, the scopes of a command and of a thread, one of `STATES`, and a
 *   scope for each key of a label. The scope 0 stands for none.
 * @property {Time} [time]
 * @property {string} paths See call_tree.js.
 * @property {number} periodStep
 * @property {{id: number, text: string}[]} [code] The lines and instructions of the last side's hottest functions.
 * @property {number[]} [totals] Triples of a context, a function and its total period. They are there if the paths
 *   would give wrong totals, because frames are pruned or filtered.
 *
 * @typedef {object} Data
 * @property {string[]} sides
 * @property {PageEvent[]} events
 * @property {string[]} names
 * @property {string[]} shortNames No two look alike. One that is the whole name is empty.
 * @property {string[]} objects
 * @property {number[]} forms 1 if it was called, 2 if it was inlined, 3 if both.
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
/** Whether two sides are shown: two profiles, or a part of one and its rest. */
export let isDiff = data.sides.length > 1;
let names = { before: "Before", after: "After" };
/** @param {string | undefined} part What to call the part that is shown against the rest, if one is. */
export function compareWithRest(part) {
  isDiff = !!part || data.sides.length > 1;
  if (part) names = { before: "Rest", after: part };
}
export const sideNames = () => names;

/**
 * @param {number[]} context
 * @param {number} scope Its index.
 */
export const isInScope = ([, command, thread, , ...labels], scope) =>
  scope === 0 || scope === command || scope === thread || labels.includes(scope);
export const STATES = ["running", "blocked", "preempted", "unknown"];
/** The function that stands for the frames that the page leaves out. */
export const OTHER = 0;

data.names.forEach((name, id) => {
  if (name === "[unknown]" && data.objects[id] !== name) data.names[id] += ` in ${data.objects[id]}`;
});

/** @param {number} id */
export const inlineMarkOf = (id) => ["", "", " (inlined)", " (partly inlined)"][data.forms[id]];

/** @param {number} id */
export const shortNameOf = (id) => data.shortNames[id] || data.names[id];

/** @param {number} id */
export const labelOf = (id) => shortNameOf(id) + inlineMarkOf(id);

/** @param {number} id */
export const wholeLabelOf = (id) => data.names[id] + inlineMarkOf(id);

/** @returns {Pair} */
export const zero = () => ({ before: 0, after: 0 });

/**
 * @param {Pair} sum
 * @param {Pair} part
 */
export function addTo(sum, part, sign = 1) {
  sum.before += sign * part.before;
  sum.after += sign * part.after;
  return sum;
}

/** @param {Pair} pair */
export const isZero = (pair) => pair.before === 0 && pair.after === 0;
