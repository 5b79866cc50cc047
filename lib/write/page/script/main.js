// Shows what the state asks for, and turns the controls into changes of it.
import { showBlocks } from "./blocks.js";
import { CallTree } from "./call_tree.js";
import { centreHottestLines } from "./code.js";
import { compareWithRest, data, isDiff, sideNames } from "./data.js";
import { element, find, keepingFocus } from "./dom.js";
import { integer } from "./figures.js";
import { Flame } from "./flame.js";
import { Frame, functionsOfKey } from "./frame.js";
import { showFunctions } from "./functions.js";
import { showNotices } from "./notices.js";
import { Profile } from "./profile.js";
import { rangeOf } from "./range.js";
import { matchedText, searchFor } from "./search.js";
import { DEFAULT_ROWS, state, update, watch } from "./state.js";
import { chosenStream, showStreams } from "./streams.js";
import { chooseRange, showRange, showStrip } from "./strip.js";

/** @typedef {import("./data.js").PageEvent} PageEvent */

/** The graph zooms in until a chosen stream's last frame has a tenth of the width, which is enough for its name. */
const MAX_WIDTH_RATIO = 10;

const LABEL_TITLES = new Map([
  ["request.speed", "Requests: the slowest 1%, or the usual"],
  ["request.name", "Requests by name"],
  ["span.name", "Spans by name"],
]);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const searchBox = find("#search", HTMLInputElement);
const tabButtons = [...document.querySelectorAll("nav button")].filter((tab) => tab instanceof HTMLElement);
const isDark = () => (state.theme ? state.theme === "dark" : prefersDark.matches);

/**
 * Caches the latest result, for as long as the arguments stay the same.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result} compute
 */
function memoized(compute) {
  /** @type {{args: Arguments, result: Result} | undefined} */
  let last;
  return (/** @type {Arguments} */ ...args) => {
    if (!last || last.args.some((known, index) => known !== args[index])) last = { args, result: compute(...args) };
    return last.result;
  };
}

const treeFor = memoized((/** @type {PageEvent} */ event) => new CallTree(event));
const rangeFor = memoized(rangeOf);
const profileFor = memoized(
  (
    /** @type {PageEvent} */ event,
    /** @type {import("./data.js").Scope} */ scope,
    /** @type {import("./range.js").Range | undefined} */ range,
    /** @type {boolean} */ isAgainstRest,
  ) => new Profile(event, treeFor(event), scope, range, isAgainstRest),
);
const showStripOnce = memoized(showStrip);
const rootFor = memoized(
  (/** @type {Profile} */ profile, /** @type {Frame["start"]} */ start) => new Frame(profile, start),
);
const streamsFor = memoized((/** @type {Profile} */ profile) => profile.streams());
const foundFor = memoized(searchFor);
const matchedTextFor = memoized(matchedText);
const showNoticesOnce = memoized(showNotices);
const listScopesOnce = memoized((/** @type {PageEvent} */ { scopes, nrUnlisted }) => {
  const select = find("#scope", HTMLSelectElement);
  select.replaceChildren(new Option(scopes[0].name, "0"));
  for (const [kind, label, flag] of /** @type {const} */ ([
    ["command", "Commands", "--comms"],
    ["thread", "Threads", "--tid"],
  ])) {
    const options = scopes.flatMap((scope, index) =>
      scope.kind === kind ? [new Option(scope.name, String(index))] : [],
    );
    if (nrUnlisted[kind] > 0) {
      options.push(
        Object.assign(new Option(`${integer(nrUnlisted[kind])} more: export with ${flag}`), { disabled: true }),
      );
    }
    if (options.length > 0) select.append(Object.assign(element("optgroup", "", ...options), { label }));
  }
  for (const key of new Set(scopes.flatMap((scope) => scope.key ?? []))) {
    const options = scopes.flatMap((scope, index) =>
      scope.key === key ? [new Option(scope.name, String(index))] : [],
    );
    select.append(Object.assign(element("optgroup", "", ...options), { label: LABEL_TITLES.get(key) ?? key }));
  }
  select.disabled = scopes.length === 1;
});

/**
 * @typedef {object} Tab
 * @property {(scope: import("./data.js").Scope) => boolean} [isOffered]
 * @property {(profile: Profile, matches: boolean[] | undefined) => void} show
 * @property {(profile: Profile) => number | undefined} [chosenFunction]
 */

/** @type {Map<string | undefined, Tab>} By the `data-tab` of its button. */
const TABS = new Map([
  ["functions", /** @type {Tab} */ ({ show: showFunctions, chosenFunction: () => parseInt(state.row) })],
  ["streams", { show: (profile, matches) => showStreams(profile, streamsFor(profile), matches) }],
  [
    "blocks",
    {
      isOffered: (scope) => !!scope.blocks?.length,
      show: ({ scope }, matches) => showBlocks(scope, matches),
      chosenFunction: ({ scope }) => scope.blocks?.[parseInt(state.row)]?.id,
    },
  ],
]);

/**
 * What the graph shows of the reader's choice.
 * @param {Profile} profile
 * @param {string} tab
 * @param {boolean[] | undefined} matches
 * @returns {Pick<import("./flame.js").Picture, "zoom" | "target" | "isHighlighted" | "sought">}
 */
function viewOf(profile, tab, matches) {
  const stream = tab === "streams" ? chosenStream(streamsFor(profile)) : undefined;
  // A stream ends in its inlined code, so there its graph starts.
  const root = rootFor(profile, state.direction !== "up" ? undefined : stream ? "lastNodes" : "selfNodes");
  const zoom = root.descendant(functionsOfKey(state.zoom));
  if (stream) {
    const { tree } = profile;
    const target = root.descendant(
      root.isBottomUp ? tree.functionsTo(stream.node).reverse() : tree.functionsTo(stream.node),
    );
    const path = new Set(target.pathFromRoot());

    const near =
      [...path].find((frame) => frame.width(state.widths) <= MAX_WIDTH_RATIO * target.width(state.widths)) ?? target;
    return { zoom: near, target, isHighlighted: (frame) => path.has(frame) };
  }
  if (matches) return { zoom, target: zoom, isHighlighted: (frame) => matches[frame.id], sought: () => matches };
  const id = TABS.get(tab)?.chosenFunction?.(profile);
  // A click in the graph chooses a function too, but that is to look at what it calls.
  if (!id || id === zoom.id) return { zoom, target: zoom, isHighlighted: undefined };
  return {
    zoom,
    target: zoom,
    isHighlighted: (frame) => frame.id === id,
    sought: () => data.names.map((_, other) => other === id),
  };
}

/** A new choice is brought into view, and its details start at their top. */
const showChoiceOnce = memoized((/** @type {string} */ tab, /** @type {string} */ row) => {
  const [list, details] = [find("#list", HTMLElement), find("#details", HTMLElement)];
  details.scrollTop = 0;
  const line = list.querySelector('tr[aria-selected="true"]')?.getBoundingClientRect();
  const { top, bottom, height } = list.getBoundingClientRect();
  const covered = list.querySelector("tfoot")?.offsetHeight ?? 0;
  if (line && (line.top < top + line.height || line.bottom > bottom - covered))
    list.scrollTop += line.top - top - (height - covered) / 2;
  // In a narrow window the details are below the table.
  if (row && tab === "functions" && details.getBoundingClientRect().top >= bottom)
    details.querySelector(".callers tr:nth-child(1):not(thead *)")?.scrollIntoView({ block: "nearest" });
});

/** @type {Flame | undefined} */
let flame;

function render() {
  const event = data.events[Number(state.event)] ?? data.events[0];
  const scope = event.scopes[Number(state.scope)] ?? event.scopes[0];
  const range = rangeFor(event, state.range, state.against);
  const hasRest = !!range || (scope.kind !== "all" && data.sides.length === 1);
  const isAgainstRest = hasRest && state.against === "rest";
  compareWithRest(isAgainstRest ? (range ? "Stretch" : "Chosen") : undefined);
  const profile = profileFor(event, scope, range, isAgainstRest && !range);
  const search = state.search.trim();
  const { matches, isPattern, error } = search ? foundFor(search, scope) : {};
  const isOffered = (/** @type {string | undefined} */ name) =>
    TABS.has(name) && (TABS.get(name)?.isOffered?.(scope) ?? true);
  const tab = isOffered(state.tab) ? state.tab : "functions";

  document.documentElement.dataset.theme = state.theme;
  listScopesOnce(event);
  showNoticesOnce(profile);
  showStripOnce(event, treeFor(event), scope);
  if (event.time) showRange(event.time, range);
  find("label:has(#against)", HTMLElement).hidden = !hasRest;
  for (const selector of ["label:has(#widths)", "label:has(#changes)", "#legend"])
    find(selector, HTMLElement).hidden = !isDiff;
  for (const [side, name] of Object.entries(sideNames()))
    find(`#widths [value=${side}]`, HTMLElement).textContent = name;
  for (const key of /** @type {const} */ (["event", "scope", "against", "direction", "widths", "changes"])) {
    find(`#${key}`, HTMLSelectElement).value = state[key];
  }
  if (searchBox.value !== state.search) searchBox.value = state.search;
  searchBox.ariaInvalid = String(!!error);
  find("#matched", HTMLElement).classList.toggle("pattern", !!isPattern);
  find("#matched", HTMLElement).textContent = error ?? (matches ? matchedTextFor(profile, matches, search) : "");
  for (const button of tabButtons) {
    button.ariaCurrent = String(button.dataset.tab === tab);
    button.hidden = !isOffered(button.dataset.tab);
  }

  // A broken pattern hides nothing.
  const shown = error ? undefined : matches;
  TABS.get(tab)?.show(profile, shown);
  const picture = {
    ...viewOf(profile, tab, shown),
    widths: state.widths,
    isDark: isDark(),
  };
  find("#reset", HTMLElement).ariaDisabled = String(!picture.zoom.parent);
  if (flame) flame.show(picture);
  else flame = new Flame(picture);
  centreHottestLines();
  showChoiceOnce(tab, state.row);
}

/** @param {string | undefined} tab */
function showTab(tab) {
  update({ tab, row: "", sort: "", limit: String(DEFAULT_ROWS) });
  const row = document.querySelector('#list tr[tabindex="0"]');
  if (row instanceof HTMLElement) row.focus();
}

const switchTheme = () => update({ theme: isDark() ? "light" : "dark" });

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => searchBox.select(),
  b: () => update({ direction: state.direction === "up" ? "down" : "up", zoom: "" }),
  d: switchTheme,
  g: () => find("#flame", HTMLElement).focus(),
  Escape: () => update({ zoom: "", search: "", row: "" }),
  ...Object.fromEntries(tabButtons.map((tab, index) => [index + 1, () => showTab(tab.dataset.tab)])),
};

/** A verdict is of the first event, and of all its samples. */
function connectVerdict() {
  for (const link of document.querySelectorAll("#verdict button")) {
    if (!(link instanceof HTMLElement)) continue;
    const { path, function: id } = link.dataset;
    link.addEventListener("click", () => {
      const row = path ? String(treeFor(data.events[0]).nodeOf(functionsOfKey(path))) : id;
      update({ scope: "0", zoom: "", search: "", sort: "", tab: path ? "streams" : "functions", row });
    });
  }
}

function connectControls() {
  const onSelect = (/** @type {keyof typeof state} */ key, /** @type {Partial<typeof state>} */ resets = {}) => {
    const select = find(`#${key}`, HTMLSelectElement);
    select.addEventListener("change", () => update({ ...resets, [key]: select.value }));
  };
  onSelect("event", { scope: "0", range: "", zoom: "", row: "" });
  onSelect("against", { zoom: "", sort: "", callSort: "" });
  onSelect("scope", { zoom: "", row: "" });
  onSelect("direction", { zoom: "" });
  onSelect("widths");
  onSelect("changes");
  find("#event", HTMLSelectElement).append(...data.events.map((event, index) => new Option(event.name, String(index))));
  find("#whole", HTMLElement).addEventListener("click", () => chooseRange(undefined));
  searchBox.addEventListener("input", () => update({ search: searchBox.value }));
  find("#reset", HTMLElement).addEventListener("click", () => update({ zoom: "", row: "" }));
  find("#theme", HTMLElement).addEventListener("click", switchTheme);
  for (const tab of tabButtons) tab.addEventListener("click", () => showTab(tab.dataset.tab));
  prefersDark.addEventListener("change", render);
  addEventListener("keydown", (event) => {
    const isTyping = event.target === searchBox || event.target instanceof HTMLSelectElement;
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(SHORTCUTS, event.key)) return;
    if (isTyping && event.key !== "Escape") return;
    event.preventDefault();
    if (isTyping) find("#flame", HTMLElement).focus();
    else SHORTCUTS[event.key]();
  });
}

connectControls();
connectVerdict();
watch(() => keepingFocus(render));
