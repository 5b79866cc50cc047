// The table of functions, and the callers and callees of the chosen one.
import { data, isDiff, neighboursOf } from "./data.js";
import { element, find, integer, sharesText } from "./dom.js";
import { state } from "./state.js";
import { bodyOf, NAME_COLUMNS, shareColumns, showTable } from "./table.js";

/** @typedef {import("./data.js").FunctionRow} FunctionRow */

/**
 * @param {import("./data.js").Scope} scope
 * @param {Map<number, FunctionRow>} functions
 * @param {boolean[] | undefined} matches
 */
export function showFunctions(scope, functions, matches) {
  /** @type {import("./table.js").Column<FunctionRow>[]} */
  const columns = [
    ...shareColumns("Self", (/** @type {FunctionRow} */ row) => row.self),
    shareColumns("Total", (/** @type {FunctionRow} */ row) => row.total)[0],
    ...NAME_COLUMNS,
  ];
  if (!isDiff) columns.splice(2, 0, { header: "Samples", kind: "integer", value: (row) => row.samples });
  const rows = [...functions.values()].filter((row) => !matches || matches[row.id]);
  showTable(columns, rows, (row) => String(row.id), matches ? 0 : scope.nrFunctions - functions.size);

  const details = find("#details", HTMLElement);
  const id = parseInt(state.row);
  if (!data.names[id])
    return details.replaceChildren(element("p", "note", "Choose a function to see its callers and callees."));
  const own = functions.get(id);
  const figures = own ? ` \u00b7 Total ${sharesText(own.total)} \u00b7 Self ${sharesText(own.self)}` : "";
  const samples = own && !isDiff ? ` in ${integer(own.samples)} samples` : "";
  details.replaceChildren(
    element("h2", "", data.names[id]),
    element("p", "note", data.objects[id] + figures + samples),
  );
  for (const which of /** @type {const} */ (["callers", "callees"])) {
    const found = neighboursOf(scope, id, which);
    const shares = shareColumns("Total", (/** @type {(typeof found)[0]} */ row) => row.share);
    const table = element(
      "table",
      which,
      bodyOf([...shares, ...NAME_COLUMNS], found.slice(0, 50), (row) => String(row.id)),
    );
    details.append(element("h3", "", which === "callers" ? "Callers" : "Callees"));
    details.append(found.length > 0 ? table : element("p", "note", "None, or none large enough for this page."));
  }
}
