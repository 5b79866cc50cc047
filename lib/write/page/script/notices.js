// What a reader should know before trusting the graph: the totals, the largest changes, and what is left out.
import { isDiff, isZero, shortNameOf } from "./data.js";
import { element, find } from "./dom.js";
import { counted, MIN_SHOWN_CHANGE, percent, signedPercent } from "./figures.js";
import { linkOf } from "./table.js";

/** @typedef {import("./profile.js").Profile} Profile */

/** Over this percentage without a partner, two profiles are hardly of one program. */
const UNRELATED_PERCENT = 50;
/** From this percentage on, samples with no symbol may hide a hot function. A report warns at the same. */
const NOTABLE_UNRESOLVED_PERCENT = 5;

/** @param {Profile} profile */
function summaryOf(profile) {
  const { measure } = profile;
  const whole = profile.totalOf(0);
  const amounts = [...(isDiff ? [measure.amount(whole.before, "before")] : []), measure.amount(whole.after, "after")];
  const count = profile.counts.reduce((sum, own) => sum + own, 0);
  return [
    `${measure.event.name}: ${amounts.map((amount) => amount.short).join(" \u2192 ")}`,
    ...(profile.countsSamples ? [measure.samplesText(count)] : []),
    counted(profile.functions.size, "function"),
  ].join(", ");
}

/** @param {Profile} profile */
function largestChanges({ functions, measure }) {
  const changes = [...functions.values()].map(({ id, self }) => ({ id, change: measure.change(self) }));
  return [1, -1].flatMap((sign) => {
    const none = { id: 0, change: sign * MIN_SHOWN_CHANGE };
    const { id, change } = changes.reduce(
      (largest, each) => (sign * each.change > sign * largest.change ? each : largest),
      none,
    );
    if (!id) return [];
    const kind = sign > 0 ? "gain" : "loss";
    const link = linkOf(kind, shortNameOf(id), { tab: "functions", row: String(id), zoom: "", search: "" });
    return [element("p", "change", `Largest ${kind} `, element("b", kind, signedPercent(change)), " ", link)];
  });
}

/** @param {Profile} profile */
export function showNotices(profile) {
  find("#summary", HTMLElement).textContent = summaryOf(profile);
  const { measure, pruned } = profile;
  const notices = isDiff && !document.querySelector("#verdict") ? largestChanges(profile) : [];
  const { unpaired } = measure.event;
  const isWhole = profile.scope.kind === "all";
  if (isWhole && unpaired && !isZero(unpaired)) {
    const text = `No partner for ${percent(unpaired.after)} of the new profile and ${percent(unpaired.before)} of the baseline`;
    notices.push(
      element("p", Math.max(unpaired.before, unpaired.after) > UNRELATED_PERCENT ? "warning" : "note", text),
    );
  }
  if (isWhole && measure.event.unresolved >= NOTABLE_UNRESOLVED_PERCENT) {
    notices.push(element("p", "note", `${percent(measure.event.unresolved)} of the samples have no symbol`));
  }
  if (profile.after.some((period) => period < 0)) {
    notices.push(element("p", "note", "Some amounts are negative, so shares are of the sum of the magnitudes"));
  }
  if (!isZero(pruned)) {
    const share = Math.max(measure.share(pruned.before, "before"), measure.share(pruned.after, "after"));
    const text = `To stay small, this page has [other] in place of some frames in ${percent(share)} of the profile.`;
    notices.push(
      element(
        "p",
        "warning",
        `${text} ${profile.range ? "In a range, Total may be too low." : "Self and Total in the table are exact."}`,
      ),
    );
  }
  find("#notices", HTMLElement).replaceChildren(...notices);
}
