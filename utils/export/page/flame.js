// The flame graph: callers above their callees, and the widest first.
"use strict";

/** The caller of each frame, and its callees. */
const callTree = (() => {
  const { depths } = trace.flame;
  const parents = depths.map(() => 0);
  const children = depths.map(() => /** @type {number[]} */ ([]));
  const path = [0];
  for (let frame = 1; frame < depths.length; frame++) {
    path[depths[frame]] = frame;
    parents[frame] = path[depths[frame] - 1];
    children[parents[frame]].push(frame);
  }
  return { parents, children };
})();

class FrameRow extends Row {
  constructor() {
    super();
    /** @type {number[]} */
    this.frames = [];
    this.leastOpacity = 0;
  }

  /** @param {number} frame @param {number} start */
  addFrame(frame, start) {
    this.frames.push(frame);
    this.add(start, start + state.measure.widths[frame], trace.flame.functions[frame]);
  }

  /** @param {number} index */
  label(index) {
    return this.frames[index] === 0 ? `${trace.program}, all threads` : super.label(index);
  }

  /** @param {number} index */
  facts(index) {
    const frame = this.frames[index];
    /** @type {Fact[]} */
    const facts = [];
    for (const { label, sumLabel, unit, own, widths } of trace.measures) {
      facts.push([sumLabel, formatPart(widths[frame], unit, widths[0])]);
      if (frame !== 0) facts.push([label, formatPart(own[frame], unit, widths[0])]);
    }
    return frame === 0 ? facts : [...facts, moduleFact(this.functions[index])];
  }

  /** The row of these frames' callees. */
  below() {
    const { widths } = state.measure;
    const row = new FrameRow();
    this.frames.forEach((parent, index) => {
      let start = this.starts[index];
      const callees = callTree.children[parent].filter((frame) => widths[frame] > 0);
      for (const frame of callees.sort((a, b) => widths[b] - widths[a])) {
        row.addFrame(frame, start);
        start += widths[frame];
      }
    });
    return row;
  }
}

function layOutFlame() {
  const rows = [];
  let row = new FrameRow();
  for (row.addFrame(0, 0); row.frames.length > 0; row = row.below()) rows.push(row);
  return rows;
}

/**
 * A match inside another counts once.
 * @param {boolean[]} matches
 */
function matchedWidth(matches) {
  const { depths, functions } = trace.flame;
  let width = 0;
  let matchDepth = Infinity;
  depths.forEach((depth, frame) => {
    if (depth > matchDepth) return;
    matchDepth = matches[functions[frame]] ? depth : Infinity;
    if (matches[functions[frame]]) width += state.measure.widths[frame];
  });
  return width;
}

function flameNote() {
  const { matches, measure } = state;
  const { mergedPaths } = trace.flame;
  const sentences = [`Width: ${measure.sumLabel.toLowerCase()}. Callers are above their callees.`];
  if (matches) {
    const found = plural(matches.filter(Boolean).length, "function");
    const share = formatShare(matchedWidth(matches), measure.widths[0]);
    sentences[0] = `Found ${found}, spanning ${share} of the graph.`;
  }
  if (mergedPaths) {
    const count = formatCount(mergedPaths);
    sentences.push(`The ${count} smallest call paths are merged into their callers.`);
  }
  return sentences.join(" ");
}

function startFlame() {
  const chart = new Chart(select("#flame .chart"), 1);
  new ChartControls(chart, select("#flame .zoom"), { clickZooms: true });
  watch(["measure"], () => {
    chart.setRows(layOutFlame());
    chart.setBounds(0, state.measure.widths[0]);
  });
  watch(["measure", "matches"], () => {
    select("#flame .note").textContent = flameNote();
  });
}
