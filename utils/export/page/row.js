// One row of the flame graph or of the timeline: spans in order, which never overlap.
"use strict";

const ROW_HEIGHT = 18;
const LABEL_INSET = 4;
const SHORTEST_LABEL = 4;
const FAINT_OPACITY = 0.5;

/**
 * @typedef {object} Brush
 * @property {CanvasRenderingContext2D} context
 * @property {Palette} palette
 * @property {number} from the value at the left edge
 * @property {number} to
 * @property {number} width in pixels
 * @property {number} characterWidth
 */

class Row {
  constructor() {
    /** @type {number[]} */
    this.starts = [];
    /** @type {number[]} */
    this.ends = [];
    /**
     * NO_FUNCTION for what is no call.
     * @type {number[]}
     */
    this.functions = [];
    /** Spans of fewer pixels are drawn only if they are marked. */
    this.narrowest = 0;
    /**
     * If set, this is what choosing a span does.
     * @type {(() => void) | null}
     */
    this.action = null;
  }

  /** @param {number} start @param {number} end @param {number} fn */
  add(start, end, fn) {
    this.starts.push(start);
    this.ends.push(end);
    this.functions.push(fn);
  }

  /** @param {number} index */
  label(index) {
    return trace.functions[this.functions[index]].name;
  }

  /**
   * For the tooltip.
   * @param {number} _index
   * @returns {Fact[]}
   */
  facts(_index) {
    return [];
  }

  /** @param {number} index @param {Palette} palette */
  color(index, palette) {
    return palette.functions[this.functions[index]] || palette.line;
  }

  /** @param {number} _index */
  isFaint(_index) {
    return false;
  }

  /**
   * The indexes of the spans that touch a range: the first, and the one after the last.
   * @param {number} from
   * @param {number} to
   */
  within(from, to) {
    return [
      bisect(this.ends, (end) => end >= from),
      bisect(this.starts, (start) => start > to),
    ];
  }

  /**
   * How much of a span is in a range.
   * @param {number} index
   * @param {number} from
   * @param {number} to
   */
  overlap(index, from, to) {
    return Math.min(this.ends[index], to) - Math.max(this.starts[index], from);
  }

  /**
   * The span that has most of a range, or -1.
   * @param {number} from
   * @param {number} to
   */
  widestWithin(from, to) {
    const [first, last] = this.within(from, to);
    let best = -1;
    for (let i = first; i < last; i++) {
      const overlap = this.overlap(i, from, to);
      const onlyTouches = overlap === 0 && from < to && this.starts[i] < this.ends[i];
      if (!onlyTouches && (best < 0 || overlap > this.overlap(best, from, to))) best = i;
    }
    return best;
  }

  /**
   * How much of a range a function takes.
   * @param {number} fn
   * @param {number} from
   * @param {number} to
   */
  shareOf(fn, from, to) {
    const [first, last] = this.within(from, to);
    let share = 0;
    for (let i = first; i < last; i++) {
      if (this.functions[i] === fn) share += this.overlap(i, from, to);
    }
    return share;
  }

  /**
   * In pixels, and cut to the canvas.
   * @param {number} index
   * @param {Brush} brush
   */
  extent(index, { from, to, width }) {
    const scale = width / (to - from);
    const left = Math.max((this.starts[index] - from) * scale, 0);
    return [left, Math.min((this.ends[index] - from) * scale, width) - left];
  }

  /**
   * Later layers go on top, so that no mark is lost among spans narrower than a pixel.
   * @param {Brush} brush
   * @param {number} y
   */
  paint(brush, y) {
    const { chosen, matches } = state;
    const { text, quiet, dimmed, accent, onAccent } = brush.palette;
    const isLit = (/** @type {number} */ fn) => fn === NO_FUNCTION || !isDimmed(fn);
    if (matches) this.paintLayer(brush, y, isDimmed, this.narrowest, quiet, dimmed);
    this.paintLayer(brush, y, isLit, matches ? 0 : this.narrowest, text);
    if (chosen === NO_FUNCTION) return;
    this.paintLayer(brush, y, (fn) => fn === chosen, 0, onAccent, accent);
  }

  /** @param {number} index @param {Brush} brush @param {number} y */
  outline(index, brush, y) {
    const { context, palette } = brush;
    const [x, width] = this.extent(index, brush);
    context.strokeStyle = palette.text;
    context.lineWidth = 2;
    if (width >= 0) context.strokeRect(x + 1, y + 1, Math.max(width - 3, 1), ROW_HEIGHT - 3);
  }

  /**
   * @param {Brush} brush
   * @param {number} y
   * @param {(fn: number) => boolean} includes
   * @param {number} narrowest
   * @param {string} ink
   * @param {string} [fill]
   */
  paintLayer(brush, y, includes, narrowest, ink, fill) {
    const { context } = brush;
    const [first, last] = this.within(brush.from, brush.to);
    let paintedUpTo = 0;
    for (let i = first; i < last; i++) {
      if (!includes(this.functions[i])) continue;
      const [x, width] = this.extent(i, brush);
      const onlyTouches = width <= 0 && this.starts[i] < this.ends[i];
      if (onlyTouches || width < narrowest || x + width < paintedUpTo) continue;
      const left = Math.floor(x);
      paintedUpTo = Math.max(Math.floor(x + width), left + 1);
      context.globalAlpha = width > 3 && this.isFaint(i) ? FAINT_OPACITY : 1;
      context.fillStyle = fill || this.color(i, brush.palette);
      context.clearRect(left, y, paintedUpTo - left, ROW_HEIGHT - 1);
      context.fillRect(left, y, paintedUpTo - left - (width > 3 ? 1 : 0), ROW_HEIGHT - 1);
      context.globalAlpha = 1;
      const room = Math.floor((width - 2 * LABEL_INSET) / brush.characterWidth);
      if (room < SHORTEST_LABEL) continue;
      context.fillStyle = ink;
      context.fillText(shorten(this.label(i), room), left + LABEL_INSET, y + ROW_HEIGHT - 5,
        width - LABEL_INSET);
    }
  }
}

/**
 * The index of the first value that passes a test which all later ones pass too.
 * @param {number[]} values
 * @param {(value: number) => boolean} passes
 */
function bisect(values, passes) {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(values[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
