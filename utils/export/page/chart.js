// Rows of spans on a canvas that zooms and scrolls. Only the rows in sight are drawn.
"use strict";

/** @typedef {{row: number, index: number}} Place a span of a chart */

class Chart {
  /** @param {HTMLElement} box @param {number} closest the narrowest range to zoom to */
  constructor(box, closest) {
    this.box = box;
    this.closest = closest;
    this.canvas = element("canvas");
    this.sheet = element("div", {}, this.canvas);
    /** @type {Row[]} */
    this.rows = [];
    this.bounds = { from: 0, to: 1 };
    this.from = 0;
    this.to = 1;
    /**
     * The span that the keys act on.
     * @type {Place | null}
     */
    this.cursor = null;
    this.isStale = false;
    this.onDraw = () => {};
    this.palette = readPalette();

    box.append(this.sheet);
    box.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(box);
    watch(["isDark"], () => {
      this.palette = readPalette();
    });
    watch(["chosen"], () => this.revealChosen());
    watch(["chosen", "matches", "isDark"], () => this.redraw());
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.cursor = null;
    this.sheet.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.redraw();
  }

  /** @param {number} from @param {number} to */
  setBounds(from, to) {
    this.bounds = { from, to: Math.max(to, from + 1) };
    this.zoomOut();
  }

  get isZoomed() {
    return this.to - this.from < this.bounds.to - this.bounds.from;
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const length = Math.min(Math.max(to - from, this.closest), this.bounds.to - this.bounds.from);
    this.from = clamp((from + to - length) / 2, this.bounds.from, this.bounds.to - length);
    this.to = this.from + length;
    this.redraw();
  }

  zoomOut() {
    this.show(this.bounds.from, this.bounds.to);
  }

  /** @param {number} factor above 1 zooms in @param {number} [fixed] the value that stays put */
  zoomBy(factor, fixed = (this.from + this.to) / 2) {
    const most = (this.to - this.from) / this.closest;
    const scale = 1 / Math.min(factor, Math.max(most, 1));
    this.show(fixed - (fixed - this.from) * scale, fixed + (this.to - fixed) * scale);
  }

  /** @param {number} fraction of the width */
  panBy(fraction) {
    const distance = fraction * (this.to - this.from);
    this.show(this.from + distance, this.to + distance);
  }

  /** @param {Place} place */
  rangeOf({ row, index }) {
    return [this.rows[row].starts[index], this.rows[row].ends[index]];
  }

  /** @param {number} clientX */
  valueAt(clientX) {
    const { left, width } = this.canvas.getBoundingClientRect();
    return this.from + ((clientX - left) / width) * (this.to - this.from);
  }

  /** @param {MouseEvent} event @returns {Place | null} */
  placeAt({ clientX, clientY }) {
    const row = Math.floor((clientY - this.sheet.getBoundingClientRect().top) / ROW_HEIGHT);
    if (!this.rows[row]) return null;
    const index = this.rows[row].widestWithin(this.valueAt(clientX - 1), this.valueAt(clientX + 1));
    return index < 0 ? null : { row, index };
  }

  /**
   * Moves the chart as little as it takes to show the span.
   * @param {Place} place
   */
  setCursor(place) {
    const [start, end] = this.rangeOf(place);
    const length = this.to - this.from;
    const top = place.row * ROW_HEIGHT;
    this.cursor = place;
    this.box.scrollTop = clamp(this.box.scrollTop, top + ROW_HEIGHT - this.box.clientHeight, top);
    if (start >= this.to) this.panBy(Math.min(end - this.to, start - this.from) / length);
    else if (end <= this.from) this.panBy(Math.max(start - this.from, end - this.to) / length);
    else this.redraw();
  }

  /** The first row in sight, and the one after the last. */
  rowsInSight() {
    const { scrollTop, clientHeight } = this.box;
    const last = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT);
    return [Math.floor(scrollTop / ROW_HEIGHT), Math.min(last, this.rows.length)];
  }

  /** If no row in sight has the chosen function, scrolls to the one that has most of it. */
  revealChosen() {
    if (state.chosen === NO_FUNCTION) return;
    const shares = this.rows.map((row) => row.shareOf(state.chosen, this.from, this.to));
    const most = shares.reduce((a, b) => Math.max(a, b), 0);
    if (most === 0 || sum(shares.slice(...this.rowsInSight())) > 0) return;
    this.box.scrollTop = shares.indexOf(most) * ROW_HEIGHT - this.box.clientHeight / 2;
  }

  /** However many changes an event makes, they are drawn once. */
  redraw() {
    if (!this.isStale) queueMicrotask(() => this.draw());
    this.isStale = true;
  }

  draw() {
    const { box, rows, cursor } = this;
    this.isStale = false;
    this.canvas.style.height = `${Math.min(box.clientHeight, rows.length * ROW_HEIGHT)}px`;
    const painter = new Painter(this.canvas, this);
    const yOf = (/** @type {number} */ row) => row * ROW_HEIGHT - Math.round(box.scrollTop);
    const [first, last] = this.rowsInSight();
    for (let row = first; row < last; row++) painter.paintRow(rows[row], yOf(row));
    if (cursor) painter.outline(rows[cursor.row], cursor.index, yOf(cursor.row));
    this.onDraw();
  }
}
