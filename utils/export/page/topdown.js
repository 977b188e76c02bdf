// A stacked bar for each function that was measured top-down.
"use strict";

const LEVEL_1 = [0, 1, 2, 3];
const MOST_BARS = 200;

/** @param {number} category of level 1 */
function partsOf(category) {
  return [0, 1].map((part) => LEVEL_1.length + 2 * category + part);
}

/** @param {number[]} shares @param {number[]} categories */
function largestOf(shares, categories) {
  return categories.reduce((best, next) => (shares[next] > shares[best] ? next : best));
}

/** @param {number[]} shares @param {number} category */
function describeShare(shares, category) {
  return `${trace.topdownLabels[category]} ${shares[category].toFixed(1)}%`;
}

/**
 * @param {number[]} shares
 * @param {number} category
 * @param {string} look its classes
 */
function slice(shares, category, look) {
  const title = describeShare(shares, category);
  const style = `flex-grow: ${shares[category]}`;
  return element("div", { class: `slice ${look}`, style, title }, element("span", {}, title));
}

/**
 * The parts of level 2 lie under their category, and share its width.
 * @param {number[]} shares
 */
function stackedBar(shares) {
  const largest = largestOf(shares, LEVEL_1);
  const columns = LEVEL_1.filter((category) => shares[category] > 0).map((category) => {
    const look = `category-${category}`;
    const parts = partsOf(category).filter((part) => shares[part] > 0);
    const whole = slice(shares, category, category === largest ? `${look} largest` : look);
    const below = element("div", {}, ...parts.map((part) => slice(shares, part, `${look} part`)));
    return element("div", { style: `flex-grow: ${shares[category]}` }, whole, below);
  });
  return element("div", { class: "stack" }, ...columns);
}

/** @param {number[]} shares */
function verdict(shares) {
  const largest = largestOf(shares, LEVEL_1);
  const parts = shares.length > LEVEL_1.length ? [largestOf(shares, partsOf(largest))] : [];
  return [largest, ...parts].map((category) => describeShare(shares, category)).join(" › ");
}

/** @param {Topdown} measured */
function topdownRow({ function: index, shares, doubts }) {
  const { name, total } = trace.functions[index];
  const remarks = [formatTime(total), ...doubts].join(" · ");
  const row = element("div", { class: "measured" },
    button({ title: name }, () => update({ chosen: index }), shortenName(name, 28)),
    shares.length > 0 ? stackedBar(shares) : element("div", {}, "No figures"),
    element("p", { class: "note" },
      ...(shares.length > 0 ? [element("b", {}, verdict(shares)), " · "] : []), remarks));
  watch(["chosen", "matches"], () => {
    row.hidden = isDimmed(index);
    row.classList.toggle("chosen", state.chosen === index);
  });
  return row;
}

function startTopdown() {
  const count = trace.topdown.length;
  select("#topdown").hidden = count === 0;
  select("#topdown .note").textContent = count > MOST_BARS
    ? `The ${MOST_BARS} longest of ${plural(count, "function")}.`
    : "What became of the CPU's issue slots in each function and its callees.";
  select("#categories").append(...LEVEL_1.map((category) => element("span", {},
    element("span", { class: `dot category-${category}` }), trace.topdownLabels[category])));
  select("#bars").append(...trace.topdown.slice(0, MOST_BARS).map(topdownRow));
}
