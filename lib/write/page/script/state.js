// All that the reader has chosen. It lives in the URL's fragment, so a link or the back button restores it.
import { isDiff } from "./data.js";

/** How many rows the main table shows at first. More would slow each change of the page. */
export const DEFAULT_ROWS = 100;

const DEFAULTS = {
  event: "0",
  scope: "0",
  /** The first and the last slice of time, with a dash between; and "rest" to compare them, or the scope, with the others. */
  range: "",
  against: "",
  // Bottom-up, the function that changed is in the first row. Top-down it may be spread over hundreds of frames.
  direction: isDiff ? "up" : "down",
  widths: "both",
  /** The functions from the graph's root to the frame that fills it, with dots between. */
  zoom: "",
  search: "",
  tab: "functions",
  changes: "all",
  row: "",
  /** For the main table, and for those of calls: a column's index, with "r" after it for the reverse order. */
  sort: "",
  callSort: "",
  /** For the same two: how many rows they show. */
  limit: String(DEFAULT_ROWS),
  callLimit: "20",
  theme: "",
};

/** @typedef {typeof DEFAULTS} State */

export const state = { ...DEFAULTS };
const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS));
let onChange = () => {};

function readFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of STATE_KEYS) state[key] = given.get(key) ?? DEFAULTS[key];
  onChange();
}

/** @param {() => void} render Called now, and after each change. */
export function watch(render) {
  onChange = render;
  addEventListener("hashchange", readFragment);
  readFragment();
}

/** @param {Partial<State>} changes */
export function update(changes, addsToHistory = true) {
  // Typing and the arrow keys would flood the history.
  const isNewEntry =
    addsToHistory && STATE_KEYS.some((key) => key !== "search" && (changes[key] ?? state[key]) !== state[key]);
  Object.assign(state, changes);
  const changed = STATE_KEYS.filter((key) => state[key] !== DEFAULTS[key]);
  const fragment = `#${new URLSearchParams(changed.map((key) => [key, state[key]]))}`;
  // In a notebook's frame, a bare fragment would be relative to the notebook's address.
  history[isNewEntry ? "pushState" : "replaceState"](null, "", location.href.split("#")[0] + fragment);
  onChange();
}
