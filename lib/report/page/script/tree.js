// A call tree with a node for each frame, in depth-first order. Node 0 is the whole.
import { data, isDiff, OTHER, sharesOf } from "./data.js";

export class Tree {
  ids = [OTHER];
  parents = [-1];
  depths = [0];
  /** One past each node's last descendant. */
  ends = [1];
  /** Of the chains that end at each node: the period by side, then the samples. */
  own = [...data.sides, ""].map(() => [0]);

  /**
   * @param {import("./data.js").Scope} scope
   * @param {boolean} isBottomUp
   */
  constructor(scope, isBottomUp) {
    this.scope = scope;
    this.isBottomUp = isBottomUp;
    const runs = isBottomUp ? scope.up : scope.down;
    const lastOfRun = [0];
    for (let at = 0; at < runs.length;) {
      const depth = runs[at++];
      let node = lastOfRun[depth];
      for (let left = runs[at++]; left > 0; left--) node = this.#add(node, runs[at++]);
      lastOfRun[depth + 1] = node;
      this.own[data.sides.length - 1][node] = runs[at++];
      this.own[data.sides.length][node] = runs[at++];
      if (isDiff) this.own[0][node] = runs[at++];
    }
    for (let node = this.size - 1; node > 0; node--) {
      this.ends[this.parents[node]] = Math.max(this.ends[this.parents[node]], this.ends[node]);
    }
    this.totals = this.own.map((figures) => this.summed(figures));
  }

  /**
   * @param {number} parent
   * @param {number} id
   */
  #add(parent, id) {
    this.parents.push(parent);
    this.depths.push(this.depths[parent] + 1);
    for (const figures of this.own) figures.push(0);
    this.ends.push(this.ids.push(id));
    return this.size - 1;
  }

  get size() {
    return this.ids.length;
  }

  /** @param {number[]} figures Each node's own. */
  summed(figures) {
    const sums = Float64Array.from(figures);
    for (let node = this.size - 1; node > 0; node--) sums[this.parents[node]] += sums[node];
    return sums;
  }

  /** @param {number} node */
  total(node) {
    return sharesOf(this.scope, (side) => this.totals[side][node]);
  }

  /** @param {number} node What the function did itself on this path. Bottom-up, that is the first level. */
  self(node) {
    if (!this.isBottomUp) return sharesOf(this.scope, (side) => this.own[side][node]);
    return this.depths[node] === 1 ? this.total(node) : { before: 0, after: 0 };
  }

  /** @param {number} node */
  samples(node) {
    return this.totals[data.sides.length][node];
  }

  /** @param {string} which Widths go by magnitude, so that negative periods and what vanished have room. */
  widths(which) {
    return this.summed(
      this.ids.map((_, node) => {
        const { before, after } = sharesOf(this.scope, (side) => Math.abs(this.own[side][node]));
        return (which === "after" ? 0 : before) + (isDiff && which === "before" ? 0 : after);
      }),
    );
  }

  /** @param {number} node */
  children(node) {
    const found = [];
    for (let child = node + 1; child < this.ends[node]; child = this.ends[child]) found.push(child);
    return found;
  }

  /** @param {number[]} path Outermost first. Returns its nodes, as far as they are not folded. */
  nodesOf(path) {
    const nodes = [];
    let node = 0;
    for (const id of this.isBottomUp ? [...path].reverse() : path) {
      const next = this.children(node).find((child) => this.ids[child] === id);
      if (next === undefined) break;
      nodes.push((node = next));
    }
    return nodes;
  }

  /** @param {boolean[]} matches By function. Returns the share under any match, and whether folding may hide more. */
  matched(matches) {
    const periods = data.sides.map(() => 0);
    let isPartial = false;
    for (let node = 1; node < this.size; node++) {
      isPartial ||= this.ids[node] === OTHER;
      if (!matches[this.ids[node]]) continue;
      for (let side = 0; side < periods.length; side++) periods[side] += this.totals[side][node];
      node = this.ends[node] - 1;
    }
    return { shares: sharesOf(this.scope, (side) => periods[side]), isPartial };
  }
}
