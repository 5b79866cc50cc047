// Finding and making elements. Names reach the page only as text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Runs `rebuild`. If that replaces the element that has the focus, the one of the same `data-focus` gets it, or
 * else a row of the same panel.
 * @param {() => void} rebuild
 */
export function keepingFocus(rebuild) {
  const focused = document.activeElement;
  const panel = focused?.closest("#list, #details, #notices");
  rebuild();
  if (!(focused instanceof HTMLElement) || !panel || focused.isConnected) return;
  const replacement =
    panel.querySelector(`[data-focus="${focused.dataset.focus}"]`) ??
    panel.querySelector('tr[tabindex="0"]') ??
    document.querySelector('#list tr[tabindex="0"]');
  (replacement instanceof HTMLElement ? replacement : find("#flame", HTMLElement)).focus({ preventScroll: true });
}
