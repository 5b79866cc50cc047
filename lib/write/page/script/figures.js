// Periods as shares and amounts, and those as text.
import { data, isDiff } from "./data.js";

/** @typedef {import("./data.js").Pair} Pair */

/** @param {number} value It is rounded as in a report, where an exact tie goes to the even digit. */
export const percent = (value) => `${(Math.abs(value) % 0.5 === 0.125 ? value * (1 - 1e-12) : value).toFixed(2)}%`;

/** A change of less than this rounds to 0 at two decimals, so it is shown with no sign and no colour. */
export const MIN_SHOWN_CHANGE = 0.005;

/** @param {number} value */
export const signedPercent = (value) =>
  Math.abs(value) < MIN_SHOWN_CHANGE ? "0.00%" : (value > 0 ? "+" : "") + percent(value);

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const integer = (value) => WHOLE.format(value);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${integer(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;

/** A plain count of up to five digits is as short as its abbreviation. */
const MIN_ABBREVIATED = 1e5;
/** From here on, three significant digits would read "1,000". */
const ROUNDS_TO_THOUSAND = 999.5;
const TIME_STEPS = [" ns", " \u00b5s", " ms", " s"];
/** For each unit, its name and those of its multiples by a thousand. */
const UNIT_STEPS = new Map([
  ["nanoseconds", TIME_STEPS],
  ["microseconds", TIME_STEPS.slice(1)],
  ["milliseconds", TIME_STEPS.slice(2)],
  ["seconds", TIME_STEPS.slice(3)],
  ["bytes", [" B", " kB", " MB", " GB", " TB", " PB"]],
]);

/**
 * @param {number} amount
 * @param {string} unit
 */
function amountText(amount, unit) {
  if (!UNIT_STEPS.has(unit) && Math.abs(amount) < MIN_ABBREVIATED) return integer(amount);
  const steps = UNIT_STEPS.get(unit) ?? ["", "k", "M", "G", "T", "P"];
  let step = 0;
  for (; Math.abs(amount) >= ROUNDS_TO_THOUSAND && step + 1 < steps.length; step++) amount /= 1000;
  return THREE_DIGITS.format(amount) + steps[step];
}

/** What the periods of one event and scope mean. */
export class Measure {
  /**
   * @param {import("./data.js").PageEvent} event
   * @param {import("./data.js").Scope} scope
   */
  constructor(event, scope) {
    this.event = event;
    this.scope = scope;
  }

  /** @param {keyof Pair} side */
  #indexOf = (side) => (isDiff && side === "after" ? 1 : 0);

  /**
   * @param {number} period
   * @param {keyof Pair} side
   */
  share(period, side) {
    const base = this.scope.bases[this.#indexOf(side)];
    return base ? (100 * period) / base : 0;
  }

  /** @param {Pair} periods In percentage points. With one side, it is the share. */
  change(periods) {
    return this.share(periods.after, "after") - this.share(periods.before, "before");
  }

  /**
   * @param {number} figure A period or a count.
   * @param {keyof Pair} side
   */
  unscaled(figure, side) {
    return figure / this.event.divisors[this.#indexOf(side)];
  }

  /**
   * The amount in short, and in full.
   * @param {number} period
   * @param {keyof Pair} side
   */
  amount(period, side) {
    const [amount, unit] = [this.unscaled(period, side), this.event.units[this.#indexOf(side)]];
    return { short: amountText(amount, unit), full: `${integer(amount)} ${unit === "count" ? this.event.name : unit}` };
  }

  /** @param {Pair} periods */
  text(periods) {
    const of = (/** @type {keyof Pair} */ side) =>
      `${percent(this.share(periods[side], side))} (${this.amount(periods[side], side).short})`;
    return isDiff ? `${of("before")} \u2192 ${of("after")}, ${signedPercent(this.change(periods))}` : of("after");
  }

  /** @param {number} count Of the last side. */
  samplesText(count) {
    const side = data.sides.length > 1 ? " after" : " in the stretch";
    return counted(this.unscaled(count, "after"), "sample") + (isDiff ? side : "");
  }
}
