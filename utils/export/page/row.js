// One row of the flame graph or of the timeline: spans in order, which never overlap.
"use strict";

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
    /** The opacity of a pixel that has next to nothing in it. */
    this.leastOpacity = 0.2;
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
    return markedName(this.functions[index]);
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

  /**
   * The share of a span that its calls take: below 1 if there are several, with gaps between.
   * @param {number} _index
   */
  density(_index) {
    return 1;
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
