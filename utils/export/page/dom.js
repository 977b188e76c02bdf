// Building the document. Text from the trace enters it only as text nodes, never as markup.
"use strict";

/** @typedef {Record<string, string | number | boolean>} Attributes */
/** @typedef {[string, string]} Fact a label and a value */

/** @param {string} selector */
function select(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fillElement(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, String(value));
  node.append(...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  return fillElement(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fillElement(node, attributes, children);
}

/** @param {Attributes} attributes @param {() => void} action @param {(Node | string)[]} children */
function button(attributes, action, ...children) {
  const node = element("button", attributes, ...children);
  node.addEventListener("click", action);
  return node;
}

/**
 * The children of a `dl`.
 * @param {Fact[]} facts
 */
function factList(facts) {
  return facts.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
}

/**
 * Runs the action that a key is named for, as in `ArrowUp`, `Shift+ArrowUp` or `+`.
 * @param {HTMLElement} node
 * @param {Record<string, () => void>} actions
 */
function bindKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** @param {string} title @param {Fact[]} facts @param {number} x @param {number} y */
function showTooltip(title, facts, x, y) {
  const GAP = 14;
  const tooltip = select("#tooltip");
  tooltip.replaceChildren(element("b", {}, title), element("dl", {}, ...factList(facts)));
  tooltip.hidden = false;
  const right = document.documentElement.clientWidth - tooltip.offsetWidth - GAP;
  const fitsBelow = y + GAP + tooltip.offsetHeight < window.innerHeight;
  tooltip.style.left = `${clamp(x + GAP, 0, right)}px`;
  tooltip.style.top = `${fitsBelow ? y + GAP : y - GAP - tooltip.offsetHeight}px`;
}

function hideTooltip() {
  select("#tooltip").hidden = true;
}
