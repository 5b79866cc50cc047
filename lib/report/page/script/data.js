// What the command wrote into the page. A function is an index into `names` and `objects`; 0 is "[other]".

/**
 * @typedef {object} Stream
 * @property {number[]} path Outermost first.
 * @property {number[]} periods By side.
 * @property {number} samples
 *
 * @typedef {object} Block
 * @property {string} range
 * @property {number} id Its function.
 * @property {({percent: number, average: number} | null)[]} sides
 *
 * @typedef {object} Scope
 * @property {string} name
 * @property {"all" | "command" | "thread"} kind
 * @property {number[]} bases By side: what shares are of.
 * @property {number} nrFunctions Those left out included.
 * @property {number[]} functions For each: its index, then by side its self period, total period and samples.
 * @property {number[]} calls For each: the caller, the callee, and by side the period.
 * @property {number[]} down Runs of frames, depth first. For each: its depth in runs, the number of frames, the
 *   frames, and of the chains that end there the period, the samples and, in a diff, the baseline's period.
 * @property {number[]} up Likewise, from callee to caller.
 * @property {Stream[]} streams
 * @property {Block[]} blocks
 *
 * @typedef {object} Data
 * @property {string[]} sides
 * @property {{name: string, scopes: Scope[]}[]} events
 * @property {string[]} names
 * @property {string[]} objects
 *
 * @typedef {{before: number, after: number}} Shares In percent. With one side, `before` is 0.
 * @typedef {{id: number, self: Shares, total: Shares, samples: number}} FunctionRow
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const isDiff = data.sides.length > 1;
export const OTHER = 0;

data.names.forEach((name, id) => {
  if (name === "[unknown]" && data.objects[id] !== name) data.names[id] += ` in ${data.objects[id]}`;
});

/**
 * @param {Scope} scope
 * @param {(side: number) => number} period
 * @returns {Shares}
 */
export function sharesOf(scope, period) {
  const share = (/** @type {number} */ side) => (scope.bases[side] ? (100 * period(side)) / scope.bases[side] : 0);
  return isDiff ? { before: share(0), after: share(1) } : { before: 0, after: share(0) };
}

/** @param {Scope} scope */
export function functionsOf(scope) {
  /** @type {Map<number, FunctionRow>} */
  const rows = new Map();
  const all = scope.functions;
  const size = 1 + 3 * data.sides.length;
  for (let at = 0; at < all.length; at += size) {
    rows.set(all[at], {
      id: all[at],
      self: sharesOf(scope, (side) => all[at + 1 + 3 * side]),
      total: sharesOf(scope, (side) => all[at + 2 + 3 * side]),
      samples: all[at + size - 1],
    });
  }
  return rows;
}

/**
 * @param {Scope} scope
 * @param {number} id
 * @param {"callers" | "callees"} which
 */
export function neighboursOf(scope, id, which) {
  const [own, other] = which === "callers" ? [1, 0] : [0, 1];
  const all = scope.calls;
  const found = [];
  for (let at = 0; at < all.length; at += 2 + data.sides.length) {
    if (all[at + own] === id) found.push({ id: all[at + other], share: sharesOf(scope, (side) => all[at + 2 + side]) });
  }
  return found;
}

/**
 * Which functions a search finds: by the text, or if none has that, as a regular expression.
 * @param {string} search
 */
export function matchesOf(search) {
  const text = search.toLowerCase();
  const literal = data.names.map((name, id) => id !== OTHER && name.toLowerCase().includes(text));
  if (literal.includes(true)) return literal;
  /** @type {RegExp | undefined} */
  let pattern;
  try {
    pattern = new RegExp(search, "i");
  } catch {
    pattern = undefined;
  }
  return data.names.map((name, id) => id !== OTHER && !!pattern?.test(name));
}
