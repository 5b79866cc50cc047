// Tables whose rows can be sorted and chosen, by mouse or keyboard. What a table does not show is summed at its end.
import { data, isDiff, labelOf, sideNames, wholeLabelOf } from "./data.js";
import { element } from "./dom.js";
import { integer, MIN_SHOWN_CHANGE, percent, signedPercent } from "./figures.js";
import { DEFAULT_ROWS, state, update } from "./state.js";

/** "More" multiplies the rows shown by this, but adds no more than a browser lays out without a pause. */
const ROW_GROWTH = 5;
const MAX_ADDED_ROWS = 1000;

/** @typedef {import("./data.js").Pair} Pair */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} header
 * @property {string} style Its classes: "figure", "name" or "object"; and "minor" if a narrow table goes without it.
 * @property {(row: Row) => number | string | undefined} value
 * @property {(row: Row) => string} [title] For a text: what a hover shows, if not the text itself.
 * @property {(value: number) => (Node | string)[]} [format] For a number.
 * @property {boolean} [adds] The values of several rows can be summed.
 * @property {boolean} [isChange]
 * @property {boolean} [isUnsorted]
 */

/**
 * @template Row
 * @typedef {object} Table
 * @property {string} name
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows
 * @property {boolean} isMain The rows of the main table are chosen by the arrow keys too.
 * @property {(row: Row) => string} keyOf What `state.row` is, once the row is chosen.
 * @property {Partial<typeof state>} [onChoice] What else a choice changes.
 * @property {(row: Row) => boolean} [matches]
 * @property {{label: string, title?: string, rows: Row[]}[]} [remainders] Parts of the whole that have no row of their own.
 */

/**
 * @template Row
 * @param {import("./figures.js").Measure} measure
 * @param {string} header
 * @param {(row: Row) => Pair} periods
 * @returns {Column<Row>[]} One, or in a diff the change and the two sides.
 */
export function shareColumns(measure, header, periods, adds = true) {
  /** @type {(header: string, side: keyof Pair, style: string) => Column<Row>} */
  const ofSide = (header, side, style) => ({
    header,
    style,
    adds,
    value: (row) => periods(row)[side],
    format(period) {
      const { short, full } = measure.amount(period, side);
      const amount = Object.assign(element("span", "amount", short), { title: full });
      return [percent(measure.share(period, side)), " ", amount];
    },
  });
  if (!isDiff) return [ofSide(header, "after", "figure")];
  /** @type {Column<Row>} */
  const change = {
    header: `${header} change`,
    style: "figure",
    adds,
    isChange: true,
    value: (row) => measure.change(periods(row)),
    format: (value) => [signedPercent(value)],
  };
  const { before, after } = sideNames();
  return [change, ofSide(before, "before", "figure minor"), ofSide(after, "after", "figure minor")];
}

/**
 * @param {import("./profile.js").Profile} profile
 * @returns {Column<{count: number}>[]}
 */
export function sampleColumns({ countsSamples, measure }) {
  if (isDiff || !countsSamples) return [];
  const format = (/** @type {number} */ count) => [integer(measure.unscaled(count, "after"))];
  return [{ header: "Samples", style: "figure minor", adds: true, value: (row) => row.count, format }];
}

/** @type {Column<{id: number}>[]} */
export const NAME_COLUMNS = [
  { header: "Function", style: "name", value: (row) => labelOf(row.id), title: (row) => wholeLabelOf(row.id) },
  { header: "Object", style: "object minor", value: (row) => data.objects[row.id] },
];

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {number | string | undefined} value
 * @param {string} [title]
 */
function cellOf({ style, format, isChange }, value, title) {
  if (typeof value !== "number")
    return Object.assign(element("td", style, value ?? "-"), { title: title ?? value ?? "" });
  const sign = !isChange || Math.abs(value) < MIN_SHOWN_CHANGE ? "" : value > 0 ? " gain" : " loss";
  return element("td", style + sign, ...(format?.(value) ?? []));
}

/**
 * @template Row
 * @param {Table<Row>} table
 * @param {Row[]} rows
 */
function bodyOf({ name, columns, keyOf, isMain, onChoice }, rows) {
  const isChosen = (/** @type {Row} */ row) => isMain && keyOf(row) === state.row;
  const tabStop = rows.find(isChosen) ?? rows[0];
  const lines = rows.map((row, index) => {
    const line = element("tr", "", ...columns.map((column) => cellOf(column, column.value(row), column.title?.(row))));
    line.tabIndex = row === tabStop ? 0 : -1;
    line.dataset.focus = `${name}-${keyOf(row)}`;
    line.ariaSelected = String(isChosen(row));
    line.addEventListener("click", () => update({ ...onChoice, row: isChosen(row) ? "" : keyOf(row) }));
    line.addEventListener("keydown", (event) => {
      const next = index + ({ ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key] ?? NaN);
      if (!lines[next]) return;
      event.preventDefault();
      lines[next].focus();
      if (isMain || next === index) update({ ...onChoice, row: keyOf(rows[next]) }, next === index);
    });
    return line;
  });
  return element("tbody", "", ...lines);
}

/**
 * @param {string} key Finds the button again, once the table is rebuilt.
 * @param {string} text
 * @param {Partial<typeof state>} changes
 */
export function linkOf(key, text, changes) {
  const button = element("button", "link", text);
  button.dataset.focus = key;
  button.addEventListener("click", () => update(changes));
  return button;
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Node | string} label
 * @param {Row[]} rows
 */
function sumRowOf(columns, label, rows, title = "") {
  const cells = columns.map((column) => {
    if (column.style === "name") return element("td", "name", label);
    if (!column.adds) return element("td", column.style);
    return cellOf(
      column,
      rows.reduce((sum, row) => sum + Number(column.value(row) ?? 0), 0),
    );
  });
  return Object.assign(element("tr", "", ...cells), { title });
}

/**
 * Numbers go by magnitude, the largest first.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} isReversed
 */
function sortedBy(rows, column, isReversed) {
  if (column.isUnsorted) return rows;
  const keyed = rows.map((row) => ({ row, key: column.value(row) ?? 0 }));
  keyed.sort(({ key: a }, { key: b }) => {
    const order = typeof a === "number" && typeof b === "number" ? Math.abs(b) - Math.abs(a) : +(a > b) - +(a < b);
    return isReversed ? -order : order;
  });
  return keyed.map(({ row }) => row);
}

/**
 * Fills a table element.
 * @template Row
 * @param {HTMLTableElement} into
 * @param {Table<Row>} table
 */
export function fillTable(into, table) {
  const { name, columns, isMain, matches, remainders = [] } = table;
  const [sortKey, limitKey] = isMain
    ? /** @type {const} */ (["sort", "limit"])
    : /** @type {const} */ (["callSort", "callLimit"]);
  const asked = columns[parseInt(state[sortKey])];
  const sorted = asked && !asked.isUnsorted ? asked : columns[0];
  const isReversed = state[sortKey].endsWith("r");
  const headers = columns.map((column, index) => {
    if (column.isUnsorted) return element("th", column.style, column.header);
    const order = `${index}${column === sorted && !isReversed ? "r" : ""}`;
    const header = element("th", column.style, linkOf(`${name}-sort-${index}`, column.header, { [sortKey]: order }));
    if (column === sorted) header.ariaSort = !column.format === isReversed ? "descending" : "ascending";
    return header;
  });

  const change = sorted.isChange ? sorted : columns.find((column) => column.isChange);
  const sign = isMain && change ? { gains: 1, losses: -1 }[state.changes] : undefined;
  /** @type {Row[][]} */
  const [wanted, unwanted] = [[], []];
  for (const row of table.rows) {
    const isWanted = (matches?.(row) ?? true) && (!sign || Math.sign(Number(change?.value(row))) === sign);
    (isWanted ? wanted : unwanted).push(row);
  }
  const limit = Math.max(1, parseInt(state[limitKey]) || DEFAULT_ROWS);
  const rows = sortedBy(wanted, sorted, isReversed);
  const [shown, cut] = [rows.slice(0, limit), rows.slice(limit)];
  // The chosen row is always there.
  const chosen = isMain && state.row ? cut.findIndex((row) => table.keyOf(row) === state.row) : -1;
  if (chosen >= 0) shown.push(...cut.splice(chosen, 1));

  const foot = element("tfoot", "");
  if (cut.length > 0) {
    const more = linkOf(`${name}-more`, `${integer(cut.length)} more`, {
      [limitKey]: String(Math.min(ROW_GROWTH * limit, limit + MAX_ADDED_ROWS)),
    });
    foot.append(sumRowOf(columns, more, cut));
  }
  if (unwanted.length > 0) foot.append(sumRowOf(columns, `${integer(unwanted.length)} that do not match`, unwanted));
  for (const remainder of remainders) foot.append(sumRowOf(columns, remainder.label, remainder.rows, remainder.title));
  into.replaceChildren(element("thead", "", element("tr", "", ...headers)), bodyOf(table, shown), foot);
  return into;
}
