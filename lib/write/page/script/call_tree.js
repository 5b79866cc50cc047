// All of an event's samples: sorted call paths, and the tree that they make.
//
// The paths are a string of numbers. A character's code less 63 is a digit of base 32, the lowest first, plus 32 if
// another follows. For each path come:
// - how many frames of the path before to drop, and how many to add;
// - for each of those, 0 and its function; or, if its caller has called it before, its place among those callees;
// - twice the context, plus 1 if inlined frames follow the one whose Self this is, and then how many;
// - the number of its cells. Each cell is what the path has in one slice of time.
// A cell starts with twice its slice less that of the cell before. That is all, for one sample of one step. Otherwise
// it has 1 more, and goes on with the count plus 1, and the period in steps. If either is negative, 0 stands for the
// count, and then come 2 for a negative count plus 1 for a negative period, and the count.
import { OTHER } from "./data.js";

const DIGIT_ZERO = "?".charCodeAt(0);
const RADIX = 32;

/** Nodes are in depth-first order, with one frame each. Node 0 is the whole. */
export class CallTree {
  /** For each path: its last node, the node whose Self it is, its context, its figures, and the end of its cells. */
  paths = {
    /** @type {number[]} */ lastNodes: [],
    /** @type {number[]} */ selfNodes: [],
    /** @type {number[]} */ contexts: [],
    /** @type {number[]} */ cellEnds: [],
    /** @type {number[]} */ counts: [],
    /** @type {number[]} */ periods: [],
  };
  cells = {
    /** @type {number[]} */ slices: [],
    /** @type {number[]} */ counts: [],
    /** @type {number[]} */ periods: [],
  };
  size = 1;
  /** The number of frames in the longest path. */
  depth = 0;

  /** @param {import("./data.js").PageEvent} event */
  constructor(event) {
    const maxNodes = event.paths.length + 2;
    this.ids = new Int32Array(maxNodes);
    this.parents = new Int32Array(maxNodes);
    /** One past each node's last descendant. */
    this.ends = new Int32Array(maxNodes);
    /** The paths through a node are those from its first, up to the first of its end. */
    this.firstPaths = new Int32Array(maxNodes);
    this.#decode(event.paths, event.periodStep, !!event.time);
  }

  /**
   * @param {string} text
   * @param {number} periodStep
   * @param {boolean} hasSlices
   */
  #decode(text, periodStep, hasSlices) {
    const { ids, parents, ends, firstPaths, paths, cells } = this;
    let at = 0;
    const next = () => {
      let digit = text.charCodeAt(at++) - DIGIT_ZERO;
      if (digit < RADIX) return digit;
      let [value, place] = [0, 1];
      for (; digit >= RADIX; digit = text.charCodeAt(at++) - DIGIT_ZERO, place *= RADIX)
        value += (digit - RADIX) * place;
      return value + digit * place;
    };
    /** @type {number[][]} */
    const callees = [];
    let [node, size, depth] = [0, 1, 0];
    while (at < text.length) {
      for (let left = next(); left > 0; left--, depth--, node = parents[node]) ends[node] = size;
      for (let left = next(); left > 0; left--, depth++, node = size++) {
        const known = (callees[ids[node]] ??= []);
        ids[size] = known[(next() || known.push(next())) - 1];
        parents[size] = node;
        firstPaths[size] = paths.periods.length;
      }
      this.depth = Math.max(this.depth, depth);
      const context = next();
      let selfNode = node;
      for (let left = context & 1 ? next() : 0; left > 0; left--) selfNode = parents[selfNode];
      paths.lastNodes.push(node);
      paths.selfNodes.push(selfNode);
      paths.contexts.push(context >> 1);
      let [slice, counts, periods] = [0, 0, 0];
      for (let left = next(); left > 0; left--) {
        const head = next();
        let [count, period] = [1, periodStep];
        if (head & 1) {
          const plain = next();
          const signs = plain ? 0 : next();
          count = plain ? plain - 1 : signs & 2 ? -next() : next();
          period *= signs & 1 ? -next() : next();
        }
        counts += count;
        periods += period;
        if (!hasSlices) continue;
        cells.slices.push((slice += head >> 1));
        cells.counts.push(count);
        cells.periods.push(period);
      }
      paths.cellEnds.push(cells.slices.length);
      paths.counts.push(counts);
      paths.periods.push(periods);
    }
    for (; node > 0; node = parents[node]) ends[node] = size;
    this.size = ends[0] = size;
    firstPaths[size] = paths.periods.length;
  }

  /** @param {number} node Returns the functions that lead to it, outermost first. */
  functionsTo(node) {
    const found = [];
    for (; node > 0; node = this.parents[node]) found.push(this.ids[node]);
    return found.reverse();
  }

  /** @param {number[]} functions Outermost first. Returns the deepest node that they lead to. */
  nodeOf(functions) {
    let node = 0;
    for (const id of functions) {
      let child = node + 1;
      while (child < this.ends[node] && this.ids[child] !== id) child = this.ends[child];
      if (child === this.ends[node]) break;
      node = child;
    }
    return node;
  }

  /** @param {boolean[]} matches By function. Returns, by node, whether it or one above it matches. */
  nodesUnder(matches) {
    const isUnder = new Uint8Array(this.size);
    for (let node = 1; node < this.size; node++)
      isUnder[node] = isUnder[this.parents[node]] || +matches[this.ids[node]];
    return isUnder;
  }

  /** @param {number} selfNode Whether a path with this Self has lost frames. */
  isPruned(selfNode) {
    return this.parents[selfNode] > 0 && this.ids[this.parents[selfNode]] === OTHER;
  }
}
