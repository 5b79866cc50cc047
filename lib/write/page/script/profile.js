// The figures of one scope. Graph, tables and search all take them from here, so they agree.
import { addTo, data, isDiff, isInScope, isZero, OTHER, zero } from "./data.js";
import { Measure } from "./figures.js";
import { sideOfSlice } from "./range.js";

/**
 * @typedef {import("./data.js").Pair} Pair
 * @typedef {{id: number, self: Pair, total: Pair, count: number, leftOut: Pair}} FunctionRow `leftOut` is the part
 *   of its total that no path shows.
 */

export class Profile {
  /** @type {number[]} The paths that are in the scope. */
  members = [];
  /** The period of the paths that have lost frames. */
  pruned = zero();

  /**
   * @param {import("./data.js").PageEvent} event
   * @param {import("./call_tree.js").CallTree} tree
   * @param {import("./data.js").Scope} scope
   * @param {import("./range.js").Range} [range]
   * @param {boolean} [isAgainstRest] The other side is the rest of the samples. For a label, that is those with another
   *   value of its key, so that slow requests stand against usual ones and not against idle threads.
   */
  constructor(event, tree, scope, range, isAgainstRest = false) {
    this.range = range;
    this.hasWaits = event.contexts.some(([, , , state]) => state > 0);
    this.tree = tree;
    this.scope = scope;
    this.event = event;
    const index = event.scopes.indexOf(scope);
    const hasSiblings = !!scope.key && event.scopes.some((other) => other !== scope && other.key === scope.key);
    /** @type {(keyof Pair | undefined)[]} By context: its side, if it is in the scope. */
    const sides = event.contexts.map((context) => {
      if (isInScope(context, index)) return data.sides.length > 1 && context[0] === 0 ? "before" : "after";
      const isOther = !hasSiblings || context.slice(4).some((other) => event.scopes[other].key === scope.key);
      return isAgainstRest && isOther ? "before" : undefined;
    });
    const { contexts, cellEnds, periods, counts, selfNodes } = tree.paths;
    /** By path: its period on each side, and its count on the last. Outside the scope, they are 0. */
    this.before = new Float64Array(periods.length);
    this.after = new Float64Array(periods.length);
    this.counts = new Float64Array(periods.length);
    const magnitudes = zero();
    /** @type {(side: keyof Pair, path: number, count: number, period: number) => void} */
    const add = (side, path, count, period) => {
      if (this.members.at(-1) !== path) this.members.push(path);
      magnitudes[side] += Math.abs(period);
      this[side][path] += period;
      if (side === "after") this.counts[path] += count;
      if (tree.isPruned(selfNodes[path])) this.pruned[side] += period;
    };
    contexts.forEach((context, path) => {
      if (!sides[context]) return;
      if (!range) return add(sides[context], path, counts[path], periods[path]);
      for (let cell = path > 0 ? cellEnds[path - 1] : 0; cell < cellEnds[path]; cell++) {
        const side = sideOfSlice(range, tree.cells.slices[cell]);
        if (side) add(side, path, tree.cells.counts[cell], tree.cells.periods[cell]);
      }
    });
    if (range || isAgainstRest) {
      // Shares are of what is shown, and what is known only of the whole run is left out.
      this.scope = {
        name: scope.name,
        kind: scope.kind,
        bases: [...(isDiff ? [magnitudes.before] : []), magnitudes.after],
      };
      const [[unit], [divisor]] = [event.units, event.divisors];
      const totals = range ? undefined : event.totals;
      this.event = { ...event, units: [unit, unit], divisors: [divisor, divisor], totals, unresolved: 0 };
    }
    this.measure = new Measure(this.event, this.scope);
    /** By path: the sum of those before it. */
    this.sums = { before: runningSums(this.before), after: runningSums(this.after) };
    this.functions = this.#sumFunctions();
    if (this.event.totals) this.#takeTotals(this.event.totals, sides);
    /** A heap profile has no samples worth counting, and where the event is samples they are its amount. */
    this.countsSamples = !event.units.includes("bytes") && !/^samples$|_objects$/.test(event.name);
  }

  /** @param {number} node */
  totalOf(node) {
    const { firstPaths, ends } = this.tree;
    const [first, end] = [firstPaths[node], firstPaths[ends[node]]];
    const { before, after } = this.sums;
    return { before: before[end] - before[first], after: after[end] - after[first] };
  }

  /**
   * @param {Pair} sum
   * @param {number} path
   */
  addPath(sum, path) {
    sum.before += this.before[path];
    sum.after += this.after[path];
  }

  /** @param {number} id */
  static #emptyRow = (id) => ({ id, self: zero(), total: zero(), count: 0, leftOut: zero() });

  #sumFunctions() {
    const { ids, ends, firstPaths, size, paths } = this.tree;
    const rows = data.names.map((_, id) => Profile.#emptyRow(id));
    const { before, after } = this.sums;
    // A sample counts once, at a function's outermost frame.
    const countedUntil = new Int32Array(rows.length);
    const isSeen = new Uint8Array(rows.length);
    for (let node = 1; node < size; node++) {
      const id = ids[node];
      if (node < countedUntil[id]) continue;
      const first = firstPaths[node];
      const end = firstPaths[(countedUntil[id] = ends[node])];
      rows[id].total.before += before[end] - before[first];
      rows[id].total.after += after[end] - after[first];
    }
    for (const path of this.members) {
      const row = rows[ids[paths.selfNodes[path]]];
      this.addPath(row.self, path);
      row.count += this.counts[path];
      isSeen[row.id] = 1;
    }
    const shown = rows.filter((row) => row.id !== OTHER && (isSeen[row.id] || !isZero(row.total)));
    return new Map(shown.map((row) => [row.id, row]));
  }

  /**
   * @param {number[]} totals
   * @param {(keyof Pair | undefined)[]} sides
   */
  #takeTotals(totals, sides) {
    const inPaths = this.functions;
    this.functions = new Map();
    for (let at = 0; at < totals.length; at += 3) {
      const [side, id] = [sides[totals[at]], totals[at + 1]];
      if (!side) continue;
      let row = this.functions.get(id);
      if (!row) {
        row = inPaths.get(id) ?? Profile.#emptyRow(id);
        this.functions.set(id, Object.assign(row, { leftOut: addTo(zero(), row.total, -1), total: zero() }));
      }
      row.total[side] += totals[at + 2];
      row.leftOut[side] += totals[at + 2];
    }
  }

  /**
   * For each caller or callee of a function, the samples that contain that call. With the other three parts, they
   * sum to the function's total.
   * @param {FunctionRow} row
   * @param {"callers" | "callees"} which
   */
  callsOf({ id, total, leftOut }, which) {
    const { ids, parents, ends, size, paths } = this.tree;
    /** @type {Map<number, {id: number, total: Pair, countedUntil: number}>} */
    const calls = new Map();
    /** The samples whose path starts with the function, or ends with it. */
    const none = zero();
    for (let node = 1; node < size; node++) {
      if (ids[which === "callers" ? node : parents[node]] !== id) continue;
      if (parents[node] === 0) {
        addTo(none, this.totalOf(node));
        continue;
      }
      const other = ids[which === "callers" ? parents[node] : node];
      const call = calls.get(other) ?? { id: other, total: zero(), countedUntil: 0 };
      if (node < call.countedUntil) continue;
      addTo(call.total, this.totalOf(node));
      calls.set(other, Object.assign(call, { countedUntil: ends[node] }));
    }
    for (const path of which === "callees" ? this.members : []) {
      if (ids[paths.lastNodes[path]] === id) this.addPath(none, path);
    }
    const unknown = addTo(calls.get(OTHER)?.total ?? zero(), leftOut);
    const rows = [...calls.values()].filter((call) => call.id !== OTHER && !isZero(call.total));
    const repeated = [none, unknown, ...rows.map((call) => call.total)].reduce((rest, part) => addTo(rest, part, -1), {
      ...total,
    });
    return { rows, none, unknown, repeated };
  }

  /**
   * The period of the samples that have a matching function, each counted once. It lies between two bounds,
   * which differ only if frames are pruned.
   * @param {boolean[]} matches By function.
   */
  boundsOf(matches) {
    const found = [...this.functions.values()].filter((row) => matches[row.id]);
    if (found.length === 1) return { lower: found[0].total, upper: found[0].total };
    const isUnder = this.tree.nodesUnder(matches.map((isMatch, id) => isMatch && this.functions.has(id)));
    const lower = zero();
    for (const path of this.members) {
      if (isUnder[this.tree.paths.lastNodes[path]]) this.addPath(lower, path);
    }
    const upper = found.reduce((sum, row) => addTo(sum, row.leftOut), { ...lower });
    for (const side of /** @type {const} */ (["before", "after"])) {
      if (upper[side] === lower[side]) continue;
      lower[side] = found.reduce((largest, row) => Math.max(largest, row.total[side]), lower[side]);
      upper[side] = Math.max(lower[side], Math.min(upper[side], this.scope.bases[isDiff && side === "after" ? 1 : 0]));
    }
    return { lower, upper };
  }

  /** The distinct whole paths, each by its last node. */
  streams() {
    /** @type {{node: number, total: Pair, count: number}[]} */
    const rows = [];
    const { lastNodes } = this.tree.paths;
    for (const path of this.members) {
      const node = lastNodes[path];
      if (rows.at(-1)?.node !== node) rows.push({ node, total: zero(), count: 0 });
      const row = rows[rows.length - 1];
      this.addPath(row.total, path);
      row.count += this.counts[path];
    }
    return rows;
  }
}

/** @param {Float64Array} figures */
function runningSums(figures) {
  const sums = new Float64Array(figures.length + 1);
  for (let index = 0; index < figures.length; index++) sums[index + 1] = sums[index] + figures[index];
  return sums;
}
