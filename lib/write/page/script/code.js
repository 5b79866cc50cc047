// The lines and instructions of the chosen function.
import { data, isZero } from "./data.js";
import { element } from "./dom.js";

/** A row of a listing starts with its Self, in a column this wide. */
const SELF_WIDTH = 8;

/** @param {string} text Its first table is of lines, if the function has any, or else of instructions. */
function listingOf(text) {
  const lines = text.split(/(?<=\n)/);
  const isHeader = (/** @type {string} */ line) => line.startsWith("    Self ");
  let [hottest, most] = [-1, 0];
  for (let at = lines.findIndex(isHeader) + 1; at < lines.length && !isHeader(lines[at]); at++) {
    const self =
      lines[at][SELF_WIDTH - 1] === "%" && !lines[at].endsWith("% on other lines\n") ? parseFloat(lines[at]) : 0;
    if (self > most) [hottest, most] = [at, self];
  }
  const parts =
    hottest < 0
      ? [text]
      : [lines.slice(0, hottest).join(""), element("mark", "", lines[hottest]), lines.slice(hottest + 1).join("")];
  return Object.assign(element("pre", "code", ...parts), { tabIndex: 0 });
}

/**
 * @param {import("./profile.js").Profile} profile
 * @param {import("./profile.js").FunctionRow} row
 */
export function codeOf({ event, range }, { id, self }) {
  const listings = (event.code ?? []).filter((code) => code.id === id);
  if (listings.length > 0) {
    const of = data.sides.length > 1 ? ` of ${data.sides[1]}` : range ? " and the whole run" : "";
    return [element("h3", "", `Code, in all threads${of}`), ...listings.map(({ text }) => listingOf(text))];
  }
  let why = "it is not among the hottest functions, or its binary was not found. perfhist annotate may show it";
  if (isZero(self)) why = "it has no samples of its own";
  if (!event.code?.length) why = "the profile has no source lines, and none of its binaries was found";
  return [element("p", "note no-code", `No code: ${why}.`)];
}

/** Call it once the listings are in the page. */
export function centreHottestLines() {
  for (const mark of document.querySelectorAll("pre.code mark")) {
    const listing = mark.parentElement;
    if (listing && mark instanceof HTMLElement)
      listing.scrollTop = mark.offsetTop - listing.clientHeight / 2 + mark.offsetHeight / 2;
  }
}
