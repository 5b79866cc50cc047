// Shows what the state asks for, and turns the controls into changes of it.
import { data, functionsOf, isDiff, matchesOf } from "./data.js";
import { element, find, integer, sharesText } from "./dom.js";
import { Flame } from "./flame.js";
import { showFunctions } from "./functions.js";
import { showBlocks, showStreams } from "./paths.js";
import { state, update, watch } from "./state.js";
import { focusRow } from "./table.js";
import { Tree } from "./tree.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const searchBox = find("#search", HTMLInputElement);
const tabs = [...document.querySelectorAll("nav button")].filter((tab) => tab instanceof HTMLElement);
const isDark = () => (state.theme ? state.theme === "dark" : prefersDark.matches);

/**
 * Remembers the latest result, for as long as the arguments stay the same.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result} compute
 */
function remembered(compute) {
  /** @type {{args: Arguments, result: Result} | undefined} */
  let last;
  return (/** @type {Arguments} */ ...args) => {
    if (!last || last.args.some((known, index) => known !== args[index])) last = { args, result: compute(...args) };
    return last.result;
  };
}

const treeFor = remembered(
  (/** @type {import("./data.js").Scope} */ scope, /** @type {boolean} */ up) => new Tree(scope, up),
);
const widthsFor = remembered((/** @type {Tree} */ tree, /** @type {string} */ which) => tree.widths(which));
const functionsFor = remembered(functionsOf);
const matchesFor = remembered(matchesOf);
const listScopes = remembered((/** @type {import("./data.js").Scope[]} */ scopes) => {
  const select = find("#scope", HTMLSelectElement);
  select.replaceChildren(new Option(scopes[0].name, "0"));
  for (const [kind, label] of [
    ["command", "Commands"],
    ["thread", "Threads"],
  ]) {
    const options = scopes.flatMap((scope, index) =>
      scope.kind === kind ? [new Option(scope.name, String(index))] : [],
    );
    if (options.length > 0) select.append(Object.assign(element("optgroup", "", ...options), { label }));
  }
  select.disabled = scopes.length === 1;
});

/**
 * The share of the samples with a match on their stack. Where folding may hide some, it is a lower bound.
 * @param {Tree} tree
 * @param {boolean[]} matches
 */
function matchedText(tree, matches) {
  const functions = functionsFor(tree.scope);
  const found = [...functions.values()].filter((row) => matches[row.id]);
  const { shares, isPartial } = tree.matched(matches);
  const hasAll = functions.size === tree.scope.nrFunctions;
  if (found.length === 0 && (hasAll || (!shares.before && !shares.after))) return "No match";
  const count = `${integer(found.length)} function${found.length === 1 ? "" : "s"}`;
  if (!isPartial) return `${count}: ${sharesText(shares)}`;
  if (found.length === 1 && hasAll) return `${count}: ${sharesText(found[0].total)}`;
  for (const side of /** @type {const} */ (["before", "after"])) {
    const selves = found.reduce((sum, row) => sum + row.self[side], 0);
    shares[side] = found.reduce((most, row) => Math.max(most, row.total[side]), Math.max(shares[side], selves));
  }
  return `${count}: at least ${sharesText(shares)}`;
}

/**
 * @param {Tree} tree
 * @param {string} tab
 * @param {boolean[] | undefined} matches
 * @returns {((node: number) => boolean) | undefined}
 */
function lightOf(tree, tab, matches) {
  const row = parseInt(state.row);
  if (tab === "streams" && tree.scope.streams[row]) {
    const nodes = new Set(tree.nodesOf(tree.scope.streams[row].path));
    return (node) => nodes.has(node);
  }
  if (matches) return (node) => matches[tree.ids[node]];
  const id = tab === "blocks" ? tree.scope.blocks[row]?.id : row;
  // A click in the graph chooses a function too, but that is to look at what it calls.
  return id && id !== tree.ids[Number(state.zoom)] ? (node) => tree.ids[node] === id : undefined;
}

/** @type {Flame | undefined} */
let flame;

function render() {
  const { scopes } = data.events[Number(state.event)] ?? data.events[0];
  const scope = scopes[Number(state.scope)] ?? scopes[0];
  const tree = treeFor(scope, state.direction === "up");
  const matches = state.search ? matchesFor(state.search) : undefined;
  const tab = state.tab === "streams" || (state.tab === "blocks" && scope.blocks.length > 0) ? state.tab : "functions";
  const zoom = tree.ids[Number(state.zoom)] === undefined ? 0 : Number(state.zoom);

  document.documentElement.dataset.theme = state.theme;
  listScopes(scopes);
  for (const key of /** @type {const} */ (["event", "scope", "direction", "widths"])) {
    find(`#${key}`, HTMLSelectElement).value = state[key];
  }
  if (searchBox.value !== state.search) searchBox.value = state.search;
  find("#matched", HTMLElement).textContent = matches ? matchedText(tree, matches) : "";
  find("#summary", HTMLElement).textContent =
    `${integer(tree.samples(0))} samples${isDiff ? " after" : ""}, ${integer(scope.nrFunctions)} functions`;
  find("#reset", HTMLButtonElement).disabled = zoom === 0;
  for (const button of tabs) {
    button.ariaCurrent = String(button.dataset.tab === tab);
    button.hidden = button.dataset.tab === "blocks" && scope.blocks.length === 0;
  }

  if (tab === "streams") showStreams(tree);
  else if (tab === "blocks") showBlocks(scope);
  else showFunctions(scope, functionsFor(scope), matches);
  const picture = {
    tree,
    widths: widthsFor(tree, state.widths),
    zoom,
    isDark: isDark(),
    isLit: lightOf(tree, tab, matches),
  };
  (flame ??= new Flame(picture)).show(picture);
}

/** @param {string | undefined} tab */
function showTab(tab) {
  update({ tab, row: "", sort: "" });
  focusRow("#list");
}

const switchTheme = () => update({ theme: isDark() ? "light" : "dark" });

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => searchBox.select(),
  b: () => update({ direction: state.direction === "up" ? "down" : "up", zoom: "0" }),
  d: switchTheme,
  g: () => find("#flame", HTMLElement).focus(),
  Escape: () => update({ zoom: "0", search: "", row: "" }),
  ...Object.fromEntries(tabs.map((tab, index) => [index + 1, () => showTab(tab.dataset.tab)])),
};

function connectControls() {
  const onSelect = (/** @type {keyof typeof state} */ key, /** @type {Partial<typeof state>} */ resets) => {
    const select = find(`#${key}`, HTMLSelectElement);
    select.addEventListener("change", () => update({ ...resets, [key]: select.value }));
  };
  onSelect("event", { scope: "0", zoom: "0", row: "" });
  onSelect("scope", { zoom: "0", row: "" });
  onSelect("direction", { zoom: "0" });
  onSelect("widths", {});
  find("#event", HTMLSelectElement).append(...data.events.map((event, index) => new Option(event.name, String(index))));
  for (const selector of ["label:has(#widths)", "#legend"]) find(selector, HTMLElement).hidden = !isDiff;
  searchBox.addEventListener("input", () => update({ search: searchBox.value }));
  find("#reset", HTMLElement).addEventListener("click", () => update({ zoom: "0", row: "" }));
  find("#theme", HTMLElement).addEventListener("click", switchTheme);
  for (const tab of tabs) tab.addEventListener("click", () => showTab(tab.dataset.tab));
  prefersDark.addEventListener("change", render);
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (isTyping && event.key === "Escape") find("#flame", HTMLElement).focus();
    if (isTyping || event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(SHORTCUTS, event.key)) return;
    event.preventDefault();
    SHORTCUTS[event.key]();
  });
}

connectControls();
watch(render);
