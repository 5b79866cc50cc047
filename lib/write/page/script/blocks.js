// The table of basic blocks.
import { data, isDiff, OTHER } from "./data.js";
import { element, find } from "./dom.js";
import { counted, MIN_SHOWN_CHANGE, percent } from "./figures.js";
import { hasText } from "./search.js";
import { state } from "./state.js";
import { fillTable, linkOf, NAME_COLUMNS } from "./table.js";

/** @typedef {import("./data.js").Block & {index: number}} Block */

/** @param {number} value */
const cycles = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

/**
 * @param {import("./data.js").Scope} scope
 * @param {boolean[] | undefined} matches
 */
export function showBlocks({ blocks = [], otherBlocks }, matches) {
  const last = data.sides.length - 1;
  /** @type {(header: string, side: number, style: string) => import("./table.js").Column<Block>} */
  const average = (header, side, style) => ({
    header,
    style,
    value: (row) => row.sides[side]?.average,
    format: (value) => [cycles(value)],
  });
  /** @type {import("./table.js").Column<Block>[]} */
  const columns = [
    {
      header: isDiff ? "Cycles after" : "Cycles",
      style: "figure",
      adds: true,
      value: (row) => row.sides[last]?.percent,
      format: (value) => [percent(value)],
    },
    ...(isDiff
      ? [average("Average before", 0, "figure minor"), average("Average after", 1, "figure minor")]
      : [average("Average", 0, "figure")]),
    { header: "Range", style: "name", value: (row) => row.range },
    { ...NAME_COLUMNS[0], style: "object" },
  ];
  if (isDiff) {
    const before = (/** @type {Block} */ row) => row.sides[0]?.percent;
    columns.unshift({ ...columns[0], header: "Cycles before", style: "figure minor", value: before, adds: false });
    columns.unshift({
      header: "Change",
      style: "figure",
      isChange: true,
      value: ({ sides: [a, b] }) => (a && b ? b.average - a.average : undefined),
      format: (value) => [Math.abs(value) < MIN_SHOWN_CHANGE ? "0" : (value > 0 ? "+" : "") + cycles(value)],
    });
  }
  const sides = data.sides.map(() => ({ percent: otherBlocks?.percent ?? 0, average: 0 }));
  const label = `${counted(otherBlocks?.count ?? 0, "smaller block")}, not in this page`;
  fillTable(find("#rows", HTMLTableElement), {
    name: "blocks",
    columns,
    rows: blocks.map((block, index) => ({ ...block, index })),
    isMain: true,
    keyOf: (row) => String(row.index),
    matches: matches && ((row) => matches[row.id] || hasText(row, state.search)),
    remainders: otherBlocks?.count ? [{ label, rows: [{ range: "", id: OTHER, index: -1, sides }] }] : [],
  });
  const note = "A block is a run of instructions that ends in a taken branch. The average is in cycles for each run.";
  const whole = linkOf("blocks-whole", "Show the whole run", { range: "", against: "" });
  const said =
    blocks.length > 0 ? [note] : ["Basic blocks are known only for the whole run, and not against a rest. ", whole];
  find("#details", HTMLElement).replaceChildren(element("p", "note", ...said));
}
