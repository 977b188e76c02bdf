// The timeline: when each call ran, thread by thread.
"use strict";

const CLOSEST_RANGE = 100;
const TICK_SPACING = 110;
const TICK_LABEL = 70;

function timelineNote() {
  const { resolution, deepCalls, maxDepth, omittedTracks, tracks } = trace.timeline;
  const sentences = ["Ctrl + wheel or a double click zooms."];
  if (resolution) {
    sentences.push(`Neighbouring calls that fit within ${formatTime(resolution)} are merged,`,
      "and coloured as the longest of them.");
  }
  if (tracks.some((track) => track.pauses.length > 0)) {
    sentences.push("The strip under a thread's name shows when it was paused.");
  }
  if (deepCalls) sentences.push(`Not drawn: ${plural(deepCalls, "call")} over ${maxDepth} deep.`);
  if (omittedTracks) {
    const count = formatCount(omittedTracks);
    sentences.push(`Not drawn: the last ${count} threads and fibers. Pick threads with --tid.`);
  }
  return sentences.join(" ");
}

/** @param {Chart} chart */
function drawAxis({ from, to, box }) {
  const scale = box.clientWidth / (to - from);
  const least = Math.max(TICK_SPACING / scale, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= least) || 10);
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; (to - time) * scale > TICK_LABEL; time += step) {
    const style = `left: ${Math.floor((time - from) * scale)}px`;
    ticks.push(element("span", { style }, formatMoment(time, step, to)));
  }
  select("#axis").replaceChildren(...ticks);
}

/**
 * The page has no arguments and may have merged calls, so it says how to get at them.
 * @param {Chart} chart
 */
function drawRange({ from, to, isZoomed }) {
  const range = `-r ${Math.floor(from)}ns~${Math.ceil(to)}ns`;
  const note = select("#range");
  note.textContent = `Showing ${formatTime(to - from)}.`;
  if (!isZoomed) return;
  note.append(" For each call in it, run ftr replay or ftr html with ", element("code", {}, range));
}

/**
 * Keeps the threads of a process together, and puts each fiber after its thread.
 * @param {Track[]} tracks
 */
function inFamilies(tracks) {
  return [...tracks].sort((a, b) => a.pid - b.pid || a.tid - b.tid || a.fiber - b.fiber);
}

class TimelineView {
  constructor() {
    const chart = new Chart(select("#timeline .chart"), CLOSEST_RANGE);
    this.chart = chart;
    const onFold = () => this.listRows();
    this.tracks = inFamilies(trace.timeline.tracks).map((track) => new TrackHeading(track, onFold));
    this.foldButton = button({ id: "fold" }, () => this.foldAll(!this.isAllFolded));
    if (this.tracks.length > 1) select("#timeline .zoom").append(this.foldButton);
    new ChartControls(chart, select("#timeline .zoom"), { clickZooms: false });
    select("#timeline .note").textContent = timelineNote();
    chart.onDraw = () => {
      drawAxis(chart);
      drawRange(chart);
    };

    const rows = this.tracks.flatMap((track) => track.calls).filter((row) => row.starts.length > 0);
    const end = rows.reduce((time, row) => Math.max(time, row.ends[row.ends.length - 1]), 0);
    chart.setBounds(rows.reduce((time, row) => Math.min(time, row.starts[0]), end), end);
    this.listRows();
  }

  get isAllFolded() {
    return this.tracks.every((track) => track.isFolded);
  }

  /** @param {boolean} isFolded */
  foldAll(isFolded) {
    for (const track of this.tracks) track.isFolded = isFolded;
    this.listRows();
  }

  listRows() {
    this.foldButton.textContent = this.isAllFolded ? "Unfold all" : "Fold all";
    this.chart.setRows(this.tracks.flatMap((track) => track.shownRows()));
  }

  /**
   * Zooms to a function's longest call, with a little of what is around it.
   * @param {number} fn
   */
  showLongestCall(fn) {
    const { chart } = this;
    const { maxStart: start, max } = trace.functions[fn];
    let length = max;
    this.foldAll(false);
    chart.box.focus();
    select("#timeline").scrollIntoView({ block: "nearest" });
    /** @type {{row: number, index: number} | null} */
    let found = null;
    for (const [row, spans] of chart.rows.entries()) {
      const index = spans.widestWithin(start, start + max);
      const holdsIt = index >= 0 && spans.overlap(index, start, start + max) === max;
      if (!holdsIt || spans.functions[index] !== fn) continue;
      found = { row, index };
      // ftr's pauses make its span longer than its duration.
      length = spans.starts[index] === start ? spans.ends[index] - start : max;
    }
    const margin = Math.max(length / 10, trace.timeline.resolution);
    chart.show(start - margin, start + length + margin);
    if (found) chart.setCursor(found);
  }
}
