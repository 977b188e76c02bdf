// The sortable table of functions.
"use strict";

const ROWS_AT_ONCE = 200;
const NAME_COLUMN = -1;

/** @param {number} module */
function moduleDot(module) {
  return element("span", { class: "dot", style: `background: ${moduleColor(module)}` });
}

/** @param {number} index of a function */
function tableRow(index) {
  const fn = trace.functions[index];
  const title = `${fn.name}\n${trace.modules[fn.module]}`;
  const cells = FIGURES.map(({ unit, of, whole }) => {
    const text = formatAmount(of(fn), unit);
    if (!whole) return element("td", {}, text);
    const style = `--share: ${(100 * of(fn)) / whole}%`;
    return element("td", { class: "bar", style, title: formatShare(of(fn), whole) }, text);
  });
  const name = element("td", { title }, nameElement(index, moduleDot(fn.module)));
  const row = element("tr", {}, name, ...cells);
  row.addEventListener("click", () => update({ chosen: index }));
  return row;
}

class FunctionTable {
  constructor() {
    this.body = select("#table tbody");
    /** An index in FIGURES, or NAME_COLUMN. */
    this.column = FIGURES.findIndex((figure) => figure.label === "Self");
    this.isDescending = true;
    this.limit = ROWS_AT_ONCE;
    /**
     * The functions that pass the filters, sorted.
     * @type {number[]}
     */
    this.order = [];
    /**
     * By function.
     * @type {Map<number, HTMLElement>}
     */
    this.rows = new Map();
    this.headings = ["Function", ...FIGURES.map((figure) => figure.label)].map((label, i) =>
      element("th", { scope: "col" }, button({}, () => this.sortBy(NAME_COLUMN + i), label)));

    select("#table thead tr").append(...this.headings);
    bindKeys(this.body, {
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
      Enter: () => this.step(0),
      " ": () => this.step(0),
    });
    watch(["matches", "hiddenModules", "isDark"], () => this.sort());
    watch(["chosen"], () => this.mark());
  }

  /** @param {number} column */
  sortBy(column) {
    this.isDescending = column === this.column ? !this.isDescending : column !== NAME_COLUMN;
    this.column = column;
    this.sort();
  }

  sort() {
    const figure = FIGURES[this.column];
    const keys = trace.functions.map((fn) => (figure ? figure.of(fn) : fn.name));
    const sign = this.isDescending ? -1 : 1;
    this.order = shownFunctions().filter((index) => !isDimmed(index));
    this.order.sort((a, b) => sign * (Number(keys[a] > keys[b]) - Number(keys[a] < keys[b])));
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[this.column - NAME_COLUMN]
      .setAttribute("aria-sort", this.isDescending ? "descending" : "ascending");
    this.limit = ROWS_AT_ONCE;
    this.fill();
    select("#table .scroller").scrollTop = 0;
  }

  /** The chosen function gets a row even if it is beyond the limit. */
  fill() {
    const listed = this.order.filter((index, rank) => rank < this.limit || index === state.chosen);
    this.rows = new Map(listed.map((index) => [index, tableRow(index)]));
    this.body.replaceChildren(...this.rows.values());
    const note = select("#table .note");
    const all = plural(trace.functions.length, "function");
    note.textContent = `${formatCount(listed.length)} of ${all}.`;
    if (listed.length < this.order.length) {
      note.append(button({}, () => this.showMore(), "Show more"));
    }
    this.mark();
  }

  showMore() {
    this.limit *= 2;
    this.fill();
  }

  /** Only one row is a stop for Tab. */
  mark() {
    const chosenRow = this.rows.get(state.chosen);
    if (!chosenRow && this.order.includes(state.chosen)) {
      this.fill();
      return;
    }
    for (const row of this.rows.values()) {
      row.setAttribute("aria-selected", String(row === chosenRow));
      row.tabIndex = row === (chosenRow || this.body.firstChild) ? 0 : -1;
    }
    if (!chosenRow) return;
    // scrollIntoView would move the page as well.
    const scroller = select("#table .scroller");
    const { offsetTop: top, offsetHeight: height } = chosenRow;
    const least = top + height - scroller.clientHeight;
    scroller.scrollTop = clamp(scroller.scrollTop, least, top - this.body.offsetTop);
  }

  /**
   * Chooses the row that is this far from the focused one.
   * @param {number} distance
   */
  step(distance) {
    const [focused] = [...this.rows].find(([, row]) => row === document.activeElement) || [];
    const rank = this.order.indexOf(Number(focused)) + distance;
    update({ chosen: this.order[clamp(rank, 0, this.order.length - 1)] });
    const row = this.rows.get(state.chosen);
    if (row) row.focus();
  }
}

/** The legend, whose buttons also filter the table and the bubbles. */
function startModuleFilter() {
  const toggle = (/** @type {number} */ module) => {
    const hiddenModules = new Set(state.hiddenModules);
    if (!hiddenModules.delete(module)) hiddenModules.add(module);
    update({ hiddenModules });
  };
  for (const module of usedModules) {
    const chip = button({ title: "Show or hide this module's functions" }, () => toggle(module));
    select("#modules").append(chip);
    watch(["hiddenModules", "isDark"], () => {
      chip.setAttribute("aria-pressed", String(!state.hiddenModules.has(module)));
      chip.replaceChildren(moduleDot(module), trace.modules[module]);
    });
  }
}
