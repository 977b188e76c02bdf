// The rows of one thread or fiber in the timeline.
"use strict";

/** In the order of `enum pause_kind`. */
const PAUSES = [
  { label: "suspended", isLoss: false },
  { label: "paused by ftr", isLoss: false },
  { label: "events are missing", isLoss: true },
];

class CallRow extends Row {
  /** @param {PackedRow} packed */
  constructor(packed) {
    super();
    /** @type {number[]} */
    this.counts = [];
    /** @type {number[]} */
    this.covered = [];
    for (let at = 0, time = 0; at < packed.length; ) {
      const start = time + packed[at++];
      time = start + packed[at++];
      this.add(start, time, packed[at++]);
      const count = packed[at++];
      this.counts.push(count || 1);
      this.covered.push(count ? packed[at++] : time - start);
    }
  }

  /** @param {number} index */
  isMerged(index) {
    return this.counts[index] > 1;
  }

  /** @param {number} index */
  density(index) {
    return this.covered[index] / (this.ends[index] - this.starts[index] || 1);
  }

  /** @param {number} index */
  label(index) {
    const count = this.counts[index];
    return count > 1 ? `${plural(count, "call")}, merged` : super.label(index);
  }

  /** @param {number} index @returns {Fact[]} */
  timeFacts(index) {
    const length = this.ends[index] - this.starts[index];
    const paused = this.isMerged(index) ? 0 : length - this.covered[index];
    /** @type {Fact[]} */
    const facts = [
      [this.isMerged(index) ? "Summed time" : "Duration", formatTime(this.covered[index])],
      ["Start", formatMoment(this.starts[index], length / 100)],
    ];
    if (paused) facts.push(["Paused by ftr", formatTime(paused)]);
    return facts;
  }

  /** @param {number} index @returns {Fact[]} */
  facts(index) {
    const fn = this.functions[index];
    const { name, mean } = trace.functions[fn];
    if (this.isMerged(index)) return [["Longest of them", name], ...this.timeFacts(index)];
    return [...this.timeFacts(index), ["Average call", formatTime(mean)], moduleFact(fn)];
  }
}

class PauseRow extends CallRow {
  /** @param {PackedRow} packed */
  constructor(packed) {
    super(packed);
    this.kinds = this.functions.map((kind) => PAUSES[kind]);
    this.functions.fill(NO_FUNCTION);
    this.leastOpacity = 1;
  }

  /** @param {number} index */
  label(index) {
    const more = this.isMerged(index) ? `, and ${formatCount(this.counts[index] - 1)} more` : "";
    return this.kinds[index].label + more;
  }

  /** @param {number} index */
  facts(index) {
    return this.timeFacts(index);
  }

  /** @param {number} index @param {Palette} palette */
  color(index, palette) {
    return this.kinds[index].isLoss ? palette.loss : palette.line;
  }
}

/** Names a track. When chosen, it folds the track to its outermost calls. */
class TrackHeading extends Row {
  /** @param {Track} track @param {() => void} onFold */
  constructor(track, onFold) {
    super();
    this.track = track;
    this.calls = track.rows.map((packed) => new CallRow(packed));
    this.pauses = track.pauses.length > 0 ? [new PauseRow(track.pauses)] : [];
    this.isFolded = false;
    this.add(0, Number.MAX_SAFE_INTEGER, NO_FUNCTION);
    this.action = () => {
      this.isFolded = !this.isFolded;
      onFold();
    };
  }

  shownRows() {
    return [this, ...this.pauses, ...(this.isFolded ? this.calls.slice(0, 1) : this.calls)];
  }

  label() {
    const { name, pid, tid, fiber } = this.track;
    const parts = [name, `thread ${tid}`];
    if (processCount > 1) parts.push(`process ${pid}`);
    if (fiber) parts.push(`fiber ${fiber}`);
    return `${this.isFolded ? "▸" : "▾"} ${parts.join(", ")}`;
  }

  /** @returns {Fact[]} */
  facts() {
    return [["Calls", formatCount(sum(this.calls.map((row) => sum(row.counts))))]];
  }

  /** @param {number} _index @param {Palette} palette */
  color(_index, palette) {
    return palette.band;
  }
}
