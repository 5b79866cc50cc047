// The table of functions, and the callers and callees of the chosen one.
import { codeOf } from "./code.js";
import { data, inlineMarkOf, isZero, labelOf, OTHER, wholeLabelOf } from "./data.js";
import { element, find } from "./dom.js";
import { state } from "./state.js";
import { fillTable, NAME_COLUMNS, sampleColumns, shareColumns } from "./table.js";

/**
 * @typedef {import("./profile.js").FunctionRow} FunctionRow
 * @typedef {import("./profile.js").Profile} Profile
 * @typedef {{id: number, total: import("./data.js").Pair}} Call
 */

/**
 * @param {Profile} profile
 * @param {FunctionRow} row
 * @param {"callers" | "callees"} which
 */
function callsTable(profile, row, which) {
  const { rows, none, unknown, repeated } = profile.callsOf(row, which);
  const remainders = [
    which === "callers"
      ? { label: "[no caller]", title: "Its frame is the outermost that was recorded.", total: none }
      : { label: "[no callee]", title: "Its frame is the innermost.", total: none },
    { label: "[left out]", title: "In frames or samples that this page leaves out.", total: unknown },
    { label: "[recursion]", title: "A recursive sample is in several rows, but once in the total.", total: repeated },
  ];
  return fillTable(element("table", which), {
    name: which,
    columns: [...shareColumns(profile.measure, "Total", (/** @type {Call} */ call) => call.total), ...NAME_COLUMNS],
    rows: /** @type {Call[]} */ (rows),
    isMain: false,
    keyOf: (call) => String(call.id),
    remainders: remainders
      .filter(({ total }) => !isZero(total))
      .map((remainder) => ({ ...remainder, rows: [{ id: OTHER, total: remainder.total }] })),
  });
}

/** @param {Profile} profile */
function detailsOf(profile) {
  const id = parseInt(state.row);
  if (!id || !data.names[id]) return [element("p", "note", "Choose a function to see its callers and callees.")];
  const title = Object.assign(element("h2", "", labelOf(id)), { title: wholeLabelOf(id) });
  const row = profile.functions.get(id);
  if (!row) return [title, element("p", "note", "It has no samples here, or a filter hides it.")];
  const { measure } = profile;
  const samples = profile.countsSamples ? `, ${measure.samplesText(row.count)}` : "";
  const figures = [data.objects[id], `Total ${measure.text(row.total)}`, `Self ${measure.text(row.self)}${samples}`];
  if (inlineMarkOf(id) && isZero(row.self))
    figures.push("Inlined code counts in the Self of the function that it is in.");
  return [
    title,
    element("p", "note", figures.join(" \u00b7 ")),
    ...codeOf(profile, row),
    element("h3", "", "Callers"),
    callsTable(profile, row, "callers"),
    element("h3", "", "Callees"),
    callsTable(profile, row, "callees"),
    ...(data.shortNames[id] ? [element("h3", "", "Whole name"), element("p", "note", data.names[id])] : []),
  ];
}

/**
 * @param {Profile} profile
 * @param {boolean[] | undefined} matches
 */
export function showFunctions(profile, matches) {
  const { measure } = profile;
  fillTable(find("#rows", HTMLTableElement), {
    name: "functions",
    columns: [
      ...shareColumns(measure, "Self", (/** @type {FunctionRow} */ row) => row.self),
      shareColumns(measure, "Total", (/** @type {FunctionRow} */ row) => row.total, false)[0],
      ...sampleColumns(profile),
      ...NAME_COLUMNS,
    ],
    rows: [...profile.functions.values()],
    isMain: true,
    keyOf: (row) => String(row.id),
    matches: matches && ((row) => matches[row.id]),
  });
  find("#details", HTMLElement).replaceChildren(...detailsOf(profile));
}
