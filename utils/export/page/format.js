// Numbers as people read them.
"use strict";

/** @type {[string, number][]} */
const TIME_UNITS = [["s", 1e9], ["ms", 1e6], ["µs", 1e3], ["ns", 1]];
const COUNT_FORMAT = new Intl.NumberFormat("en-US");
const QUALIFIER = /^…?\w+::/;

/** @param {number} ns */
function timeUnitFor(ns) {
  return TIME_UNITS.find(([, size]) => ns >= size * 0.9995) || TIME_UNITS[TIME_UNITS.length - 1];
}

/**
 * With three significant digits.
 * @param {number} ns
 */
function formatTime(ns) {
  const [unit, size] = timeUnitFor(ns);
  const value = ns / size;
  return `${size === 1 || value >= 100 ? Math.round(value) : value.toPrecision(3)} ${unit}`;
}

/**
 * With the decimals that it takes to tell apart two moments `step` ns apart.
 * @param {number} ns
 * @param {number} step
 * @param {number} [latest] picks the unit
 */
function formatMoment(ns, step, latest = ns) {
  const [unit, size] = timeUnitFor(latest);
  const decimals = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(decimals, 0))} ${unit}`;
}

/** @param {number} count */
function formatCount(count) {
  return COUNT_FORMAT.format(count);
}

/** @param {number} amount @param {Unit} unit */
function formatAmount(amount, unit) {
  return unit === "ns" ? formatTime(amount) : formatCount(amount);
}

/** @param {number} part @param {number} whole */
function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.1 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {number} count @param {string} noun */
function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text @param {number} room in characters */
function shorten(text, room) {
  if (text.length <= room) return text;
  return `${Array.from(text.slice(0, room)).slice(0, -1).join("")}…`;
}

/**
 * The end of a qualified name says most, so its namespaces and classes go first.
 * @param {string} name
 * @param {number} room in characters
 */
function shortenName(name, room) {
  let rest = name;
  while (rest.length > room && QUALIFIER.test(rest)) rest = rest.replace(QUALIFIER, "…");
  return shorten(rest, room);
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
