// Tables whose rows can be sorted and chosen, by mouse or keyboard.
import { data, isDiff } from "./data.js";
import { element, find, integer, percent, signedPercent } from "./dom.js";
import { state, update } from "./state.js";

const MOST_ROWS = 100;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} header
 * @property {(row: Row) => number | string | undefined} value
 * @property {"percent" | "change" | "integer" | "average" | "cycles" | "name" | "object"} kind
 */

/**
 * @template Row
 * @param {string} header
 * @param {(row: Row) => {before?: number, after?: number}} shares
 * @returns {Column<Row>[]} One, or in a diff the change and the two sides.
 */
export function shareColumns(header, shares) {
  if (!isDiff) return [{ header, kind: "percent", value: (row) => shares(row).after }];
  /** @param {Row} row */
  const change = (row) => {
    const { before, after } = shares(row);
    return before === undefined || after === undefined ? undefined : after - before;
  };
  return [
    { header: `${header} change`, kind: "change", value: change },
    { header: "Before", kind: "percent", value: (row) => shares(row).before },
    { header: "After", kind: "percent", value: (row) => shares(row).after },
  ];
}

/** @type {Column<{id: number}>[]} */
export const NAME_COLUMNS = [
  { header: "Function", kind: "name", value: (row) => data.names[row.id] },
  { header: "Object", kind: "object", value: (row) => data.objects[row.id] },
];

/** @param {string} kind */
const classOf = (kind) => (kind === "name" || kind === "object" ? kind : "figure");

/**
 * @param {string} kind
 * @param {number | string | undefined} value
 */
function cellOf(kind, value) {
  if (typeof value !== "number")
    return Object.assign(element("td", classOf(kind), value ?? "-"), { title: value ?? "" });
  if (kind === "percent" || kind === "integer")
    return element("td", "figure", (kind === "percent" ? percent : integer)(value));
  const cycles = value.toLocaleString("en", { maximumFractionDigits: 2 });
  if (kind === "average") return element("td", "figure", cycles);
  const text = kind === "change" ? signedPercent(value) : (value > 0 ? "+" : "") + cycles;
  return element("td", `figure ${Math.abs(value) < 0.005 ? "" : value > 0 ? "gain" : "loss"}`, text);
}

/** @param {string} panel A selector. */
export function focusRow(panel) {
  const row = document.querySelector(`${panel} tr[tabindex="0"]`);
  if (row instanceof HTMLElement) row.focus();
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string} [keyOf] If there is one, a row can be chosen, and this is then `state.row`.
 */
export function bodyOf(columns, rows, keyOf) {
  const lines = rows.map((row) => {
    const line = element("tr", "", ...columns.map((column) => cellOf(column.kind, column.value(row))));
    if (!keyOf) return line;
    const key = keyOf(row);
    line.tabIndex = key === state.row || row === rows[0] ? 0 : -1;
    line.ariaSelected = String(key === state.row);
    line.addEventListener("click", () => update({ row: key === state.row && line.closest("#list") ? "" : key }));
    line.addEventListener("keydown", (event) => {
      const next = rows[rows.indexOf(row) + ({ ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key] ?? NaN)];
      if (next === undefined) return;
      event.preventDefault();
      if (event.key !== "Enter" && !line.closest("#list")) {
        const sibling = lines[rows.indexOf(next)];
        return sibling.focus();
      }
      update({ row: keyOf(next) }, event.key === "Enter");
      if (document.activeElement === document.body) focusRow("#details");
      find("#list", HTMLElement).querySelector("tr[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    });
    return line;
  });
  return element("tbody", "", ...lines);
}

/**
 * Fills the main table. `state.sort` is a column's index, with "r" after it for the reverse order.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 * @param {number} nrLeftOut Rows that the page does not have.
 */
export function showTable(columns, rows, keyOf, nrLeftOut) {
  const sorted = columns[parseInt(state.sort)] ?? columns[0];
  const isReversed = state.sort.endsWith("r");
  const keyed = rows.map((row) => ({ row, key: sorted.value(row) ?? 0 }));
  keyed.sort(({ key: a }, { key: b }) => {
    const order = typeof a === "number" && typeof b === "number" ? Math.abs(b) - Math.abs(a) : +(a > b) - +(a < b);
    return isReversed ? -order : order;
  });
  const headers = columns.map((column, index) => {
    const button = element("button", "", column.header);
    button.addEventListener("click", () => update({ sort: `${index}${column === sorted && !isReversed ? "r" : ""}` }));
    const header = element("th", classOf(column.kind), button);
    if (column === sorted)
      header.ariaSort = (classOf(column.kind) === "figure") === isReversed ? "ascending" : "descending";
    return header;
  });

  const table = find("#rows", HTMLTableElement);
  const focused = table.contains(document.activeElement) ? document.activeElement?.tagName : "";
  const shown = keyed.slice(0, MOST_ROWS).map(({ row }) => row);
  table.replaceChildren(element("thead", "", element("tr", "", ...headers)), bodyOf(columns, shown, keyOf));
  const more = rows.length - shown.length + nrLeftOut;
  if (more > 0 || rows.length === 0) {
    const note = more > 0 ? `${integer(more)} more. Search or sort to see others.` : "Nothing to show.";
    table.append(Object.assign(element("caption", "note", note), { style: "caption-side: bottom" }));
  }
  const again = table.querySelector(focused === "TR" ? "tr[aria-selected=true]" : "th[aria-sort] button");
  if (focused && again instanceof HTMLElement) again.focus({ preventScroll: true });
}
