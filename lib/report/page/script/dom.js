// Elements and figures as text. Names reach the page only as text nodes.
import { isDiff } from "./data.js";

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

/** @param {number} value */
export const percent = (value) => `${value.toFixed(2)}%`;

/** @param {number} value */
export const signedPercent = (value) => (Math.abs(value) < 0.005 ? "0.00%" : (value > 0 ? "+" : "") + percent(value));

/** @param {number} value */
export const integer = (value) => value.toLocaleString("en");

/** @param {import("./data.js").Shares} shares */
export function sharesText({ before, after }) {
  return isDiff ? `${percent(before)} \u2192 ${percent(after)} (${signedPercent(after - before)})` : percent(after);
}
