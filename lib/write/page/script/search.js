// Which functions a search finds, and how much of the profile they are in.
import { data, isDiff, OTHER } from "./data.js";
import { counted, percent, signedPercent } from "./figures.js";

/**
 * @param {import("./data.js").Block} block
 * @param {string} search
 */
export const hasText = (block, search) => block.range.toLowerCase().includes(search.trim().toLowerCase());

/**
 * Finds functions by the text, or if no function or block has that, by it as a regular expression.
 * @param {string} search
 * @param {import("./data.js").Scope} scope
 * @returns {{matches: boolean[], isPattern?: boolean, error?: string}} `matches` is by function.
 */
export function searchFor(search, scope) {
  const matchesOf = (/** @type {(name: string) => boolean} */ test) =>
    data.names.map((name, id) => id !== OTHER && (test(name) || (!!data.shortNames[id] && test(data.shortNames[id]))));
  const text = search.toLowerCase();
  const matches = matchesOf((name) => name.toLowerCase().includes(text));
  if (matches.includes(true) || scope.blocks?.some((block) => hasText(block, search))) return { matches };
  try {
    const pattern = new RegExp(search, "i");
    return { matches: matchesOf((name) => pattern.test(name)), isPattern: true };
  } catch (thrown) {
    return { matches, error: `Not a valid pattern: ${String(thrown).split(": ").at(-1)}` };
  }
}

/**
 * @param {import("./profile.js").Profile} profile
 * @param {boolean[]} matches
 * @param {string} search
 */
export function matchedText(profile, matches, search) {
  const { measure } = profile;
  const count = [...profile.functions.keys()].filter((id) => matches[id]).length;
  if (count === 0)
    return profile.scope.blocks?.some((block) => matches[block.id] || hasText(block, search))
      ? "Only in blocks"
      : "No match";
  const { lower, upper } = profile.boundsOf(matches);
  const found = counted(count, "function");
  if (lower.before === upper.before && lower.after === upper.after) return `${found}: ${measure.text(lower)}`;
  const [low, high] = [
    measure.change({ before: upper.before, after: lower.after }),
    measure.change({ before: lower.before, after: upper.after }),
  ].map(isDiff ? signedPercent : percent);
  return `${found}: between ${low} and ${high}, as some are left out`;
}
