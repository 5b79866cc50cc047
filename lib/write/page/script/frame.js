// The frames of a flame graph. A frame's children are made when they are first asked for.
import { isDiff, OTHER, STATES, zero } from "./data.js";

export class Frame {
  /** @type {number[]} The paths through it. */
  #paths = [];
  /** @type {number[]} For each of those, the node that this frame is. */
  #nodes = [];
  /** @type {Frame[] | undefined} */
  #children;
  total = zero();
  /** Top-down: the part of its function's Self that is on this path. */
  self = zero();
  count = 0;
  /** @type {number[] | undefined} */
  #byState;
  /** Widths go by magnitude, so that a negative period is drawn too. */
  #magnitude = zero();

  /**
   * @param {import("./profile.js").Profile} profile
   * @param {"selfNodes" | "lastNodes" | undefined} start Bottom-up, where a path starts: at the function whose Self
   *   it is, or at the code that is inlined there.
   * @param {Frame} [parent] With none, this is the root, which has all samples.
   */
  constructor(profile, start, parent, id = OTHER) {
    this.profile = profile;
    this.start = start;
    this.isBottomUp = !!start;
    this.parent = parent;
    this.id = id;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    if (!parent) for (const path of profile.members) this.#add(path, 0);
  }

  /**
   * @param {number} path
   * @param {number} node
   */
  #add(path, node) {
    const { profile } = this;
    this.#paths.push(path);
    this.#nodes.push(node);
    profile.addPath(this.total, path);
    if (profile.tree.paths.selfNodes[path] === node) profile.addPath(this.self, path);
    this.count += profile.counts[path];
    this.#magnitude.before += Math.abs(profile.before[path]);
    this.#magnitude.after += Math.abs(profile.after[path]);
  }

  /** The period on the last side, by the state of its thread. */
  get byState() {
    const { event, tree, after, hasWaits } = this.profile;
    if (!hasWaits) return [this.total.after];
    if (this.#byState) return this.#byState;
    const periods = STATES.map(() => 0);
    for (const path of this.#paths) periods[event.contexts[tree.paths.contexts[path]][3]] += after[path];
    return (this.#byState = periods);
  }

  get children() {
    if (this.#children) return this.#children;
    const { ids, parents, ends, paths } = this.profile.tree;
    /** @type {Map<number, Frame>} */
    const byFunction = new Map();
    /** @type {Frame | undefined} */
    let child;
    // Top-down, the paths come in the order of the nodes that they go on to.
    let callee = this.#nodes[0] + 1;
    for (let index = 0; index < this.#paths.length; index++) {
      const path = this.#paths[index];
      let node = this.#nodes[index];
      if (this.start) {
        node = node === 0 ? paths[this.start][path] : parents[node];
        if (node === 0) continue;
      } else {
        if (paths.lastNodes[path] === node) continue;
        while (ends[callee] <= paths.lastNodes[path]) callee = ends[callee];
        node = callee;
      }
      if (child?.id !== ids[node]) child = byFunction.get(ids[node]);
      if (!child) byFunction.set(ids[node], (child = new Frame(this.profile, this.start, this, ids[node])));
      child.#add(path, node);
    }
    return (this.#children = [...byFunction.values()]);
  }

  /** @param {string} which The side that widths are of, or "both", which also shows the frames that only the baseline has. */
  width(which) {
    const { measure } = this.profile;
    const before = which === "after" ? 0 : measure.share(this.#magnitude.before, "before");
    return before + (isDiff && which === "before" ? 0 : measure.share(this.#magnitude.after, "after"));
  }

  /** @param {Uint8Array} isMarked By node. Returns whether a path through this frame ends in a marked one. */
  leadsTo(isMarked) {
    return this.#paths.some((path) => isMarked[this.profile.tree.paths.lastNodes[path]]);
  }

  /** The frames from the root to this one. */
  pathFromRoot() {
    const frames = [];
    for (let frame = /** @type {Frame | undefined} */ (this); frame; frame = frame.parent) frames.push(frame);
    return frames.reverse();
  }

  /** Names the frame in a URL. */
  get key() {
    return this.pathFromRoot()
      .slice(1)
      .map((frame) => frame.id)
      .join(".");
  }

  /** @param {number[]} functions Returns the deepest frame below this one that they lead to. */
  descendant(functions) {
    /** @type {Frame} */
    let frame = this;
    for (const id of functions) {
      const child = frame.children.find((each) => each.id === id);
      if (!child) break;
      frame = child;
    }
    return frame;
  }
}

/** @param {string} key */
export const functionsOfKey = (key) => (key ? key.split(".").map(Number) : []);
