// The table of whole call paths, and the frames of the chosen one.
import { shortNameOf } from "./data.js";
import { element, find } from "./dom.js";
import { DEFAULT_ROWS, state } from "./state.js";
import { fillTable, NAME_COLUMNS, sampleColumns, shareColumns } from "./table.js";

/** More frames than a row has the width for. */
const MAX_PATH_FRAMES = 20;

/** @typedef {ReturnType<import("./profile.js").Profile["streams"]>[0]} Stream */

/** @param {Stream[]} streams */
export const chosenStream = (streams) => streams.find((stream) => String(stream.node) === state.row);

/**
 * @param {import("./profile.js").Profile} profile
 * @param {Stream[]} streams
 * @param {boolean[] | undefined} matches
 */
export function showStreams(profile, streams, matches) {
  const { tree } = profile;
  const functionsOf = (/** @type {Stream} */ stream) => tree.functionsTo(stream.node).reverse();
  const pathText = (/** @type {Stream} */ stream) =>
    functionsOf(stream)
      .slice(0, MAX_PATH_FRAMES + 1)
      .map((id, depth) => (depth < MAX_PATH_FRAMES ? shortNameOf(id) : "\u2026"))
      .join(" \u2190 ");
  const isUnder = matches && tree.nodesUnder(matches);
  fillTable(find("#rows", HTMLTableElement), {
    name: "streams",
    columns: [
      ...shareColumns(profile.measure, "Share", (/** @type {Stream} */ row) => row.total),
      ...sampleColumns(profile),
      { header: "Path, innermost first", style: "name", isUnsorted: true, value: pathText },
    ],
    rows: streams,
    isMain: true,
    keyOf: (row) => String(row.node),
    onChoice: { zoom: "", callLimit: String(DEFAULT_ROWS) },
    matches: isUnder && ((row) => isUnder[row.node] > 0),
  });

  const details = find("#details", HTMLElement);
  const chosen = chosenStream(streams);
  if (!chosen) return details.replaceChildren(element("p", "note", "Choose a stream to light up its path."));
  const frames = fillTable(element("table", "frames"), {
    name: "frames",
    columns: NAME_COLUMNS.map((column) => ({ ...column, isUnsorted: true })),
    rows: functionsOf(chosen).map((id) => ({ id })),
    isMain: false,
    keyOf: (row) => String(row.id),
    onChoice: { tab: "functions", sort: "" },
  });
  details.replaceChildren(element("p", "note", profile.measure.text(chosen.total)), frames);
}
