// The tables of hot streams and of basic blocks.
import { data, isDiff, sharesOf } from "./data.js";
import { element, find } from "./dom.js";
import { state } from "./state.js";
import { bodyOf, NAME_COLUMNS, shareColumns, showTable } from "./table.js";

/** @typedef {import("./data.js").Block} Block */

/** @param {import("./tree.js").Tree} tree */
export function showStreams(tree) {
  const rows = tree.scope.streams.map((stream, index) => ({
    ...stream,
    index,
    shares: sharesOf(tree.scope, (side) => stream.periods[side]),
  }));
  /** @type {import("./table.js").Column<(typeof rows)[0]>[]} */
  const columns = shareColumns("Share", (row) => row.shares);
  if (!isDiff) columns.push({ header: "Samples", kind: "integer", value: (row) => row.samples });
  columns.push({
    header: "Path, innermost first",
    kind: "name",
    value: (row) =>
      row.path
        .slice(-20)
        .reverse()
        .map((id) => data.names[id])
        .join(" \u2190 "),
  });
  showTable(columns, rows, (row) => String(row.index), 0);
  const frames = rows[parseInt(state.row)]?.path
    .slice(-1000)
    .reverse()
    .map((id) => ({ id }));
  find("#details", HTMLElement).replaceChildren(
    frames
      ? element("table", "", bodyOf(NAME_COLUMNS, frames))
      : element("p", "note", "Choose a stream to light up its path."),
  );
}

/** @param {import("./data.js").Scope} scope */
export function showBlocks(scope) {
  const last = data.sides.length - 1;
  /** @type {import("./table.js").Column<Block>[]} */
  const columns = [
    { header: isDiff ? "Cycles after" : "Cycles", kind: "percent", value: (row) => row.sides[last]?.percent },
    { header: isDiff ? "Average after" : "Average", kind: "average", value: (row) => row.sides[last]?.average },
    { header: "Range", kind: "name", value: (row) => row.range },
    { ...NAME_COLUMNS[0], kind: "object" },
  ];
  if (isDiff) {
    columns.splice(1, 0, { header: "Average before", kind: "average", value: (row) => row.sides[0]?.average });
    columns.unshift({
      header: "Change",
      kind: "cycles",
      value: ({ sides: [a, b] }) => (a && b ? b.average - a.average : undefined),
    });
  }
  showTable(columns, scope.blocks, (row) => String(scope.blocks.indexOf(row)), 0);
  const note = "A block is a run of instructions that ends in a taken branch. The average is in cycles for each run.";
  find("#details", HTMLElement).replaceChildren(element("p", "note", note));
}
