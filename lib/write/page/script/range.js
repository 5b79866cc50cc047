// The range of time that the reader has chosen.

/** @typedef {{first: number, last: number, isAgainstRest: boolean}} Range Both slices are in it. */

/**
 * @param {import("./data.js").PageEvent} event
 * @param {string} text
 * @param {string} against
 * @returns {Range | undefined}
 */
export function rangeOf({ time }, text, against) {
  const [first, last] = text.split("-").map(Number);
  const isValid = Number.isInteger(first) && Number.isInteger(last) && 1 <= first && first <= last;
  return time && isValid && last <= time.nrSlices ? { first, last, isAgainstRest: against === "rest" } : undefined;
}

/**
 * The side that a slice is on, if any.
 * @param {Range} range
 * @param {number} slice
 */
export function sideOfSlice({ first, last, isAgainstRest }, slice) {
  if (first <= slice && slice <= last) return "after";
  return isAgainstRest && slice > 0 ? "before" : undefined;
}

/**
 * @param {import("./data.js").Time} time
 * @param {{first: number, last: number}} range
 */
export function rangeText({ start, sliceLength }, { first, last }) {
  const digits = Math.min(9, Math.max(0, Math.ceil(9 - Math.log10(sliceLength))));
  const seconds = (/** @type {number} */ nanoseconds) => (nanoseconds / 1e9).toFixed(digits);
  const [from, until] = [(first - 1) * sliceLength, last * sliceLength];
  return `${seconds(start + from)} to ${seconds(start + until)} s (${seconds(until - from)} s)`;
}
