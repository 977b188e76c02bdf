// The trace, and the state that all views share.
"use strict";

const NO_FUNCTION = -1;

/** @type {Trace} */
const trace = JSON.parse(String(select("#data").textContent));
const totalTime = sum(trace.functions.map((fn) => fn.self));
const totalCalls = sum(trace.functions.map((fn) => fn.calls));
const processCount = new Set(trace.timeline.tracks.map((track) => track.pid)).size;
const counterFacts = new Map(trace.counters.map((sums) => [sums.function, sums.facts]));

const state = {
  chosen: NO_FUNCTION,
  /**
   * Whether each function matches the search; null if there is none.
   * @type {boolean[] | null}
   */
  matches: null,
  measure: trace.measures.find((measure) => measure.widths[0] > 0) || trace.measures[0],
  /** @type {Set<number>} */
  hiddenModules: new Set(),
  isDark: false,
};

/** @type {{keys: string[], react: () => void}[]} */
const watchers = [];

/**
 * Runs `react` now, and again whenever one of these parts of the state changes.
 * @param {(keyof typeof state)[]} keys
 * @param {() => void} react
 */
function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

/** @param {Partial<typeof state>} changes */
function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => key in changes)) react();
  }
}

/** @param {number} index of a function */
function isDimmed(index) {
  return state.matches !== null && !state.matches[index];
}

/**
 * A function's name, and its mark if its figures are partial.
 * @param {number} index
 * @param {number} [room] for the name, in characters
 */
function markedName(index, room = Infinity) {
  const { name, mark = "" } = trace.functions[index];
  return shortenName(name, room) + mark;
}

/**
 * The same as an element, in which a long name gives way to the mark.
 * @param {number} index of a function
 * @param {Node[]} before what comes ahead of the name
 */
function nameElement(index, ...before) {
  const { name, mark } = trace.functions[index];
  const after = mark ? [element("span", { class: "mark" }, mark)] : [];
  return element("span", { class: "name" }, element("span", {}, ...before, name), ...after);
}

/** The functions of the modules that are switched on. */
function shownFunctions() {
  const indexes = Array.from(trace.functions.keys());
  return indexes.filter((index) => !state.hiddenModules.has(trace.functions[index].module));
}

/** @param {number} index of a function @returns {Fact} */
function moduleFact(index) {
  return ["Module", trace.modules[trace.functions[index].module]];
}

/**
 * What is known of each function: the columns of the table, and the lines of its details. `whole`
 * is what the figure is a share of.
 * @type {{label: string, unit: Unit, of: (fn: TracedFunction) => number, whole?: number}[]}
 */
const FIGURES = [
  { label: "Total", unit: "ns", of: (fn) => fn.total, whole: totalTime },
  { label: "Self", unit: "ns", of: (fn) => fn.self, whole: totalTime },
  { label: "Calls", unit: "count", of: (fn) => fn.calls, whole: totalCalls },
  { label: "Average", unit: "ns", of: (fn) => fn.mean },
  { label: "Longest", unit: "ns", of: (fn) => fn.max },
];

/** @param {number} amount @param {Unit} unit @param {number} [whole] */
function formatPart(amount, unit, whole) {
  return formatAmount(amount, unit) + (whole ? ` (${formatShare(amount, whole)})` : "");
}

/** @param {number} index of a function @returns {Fact[]} */
function functionFacts(index) {
  const fn = trace.functions[index];
  /** @type {Fact[]} */
  const facts = FIGURES.map(({ label, unit, of, whole }) =>
    [label, formatPart(of(fn), unit, whole)]);
  return facts.concat(counterFacts.get(index) || []);
}
