// The JSON that page_data.c writes. Times are in ns, and moments count from the trace's start.

interface TracedFunction {
  name: string;
  /** An index in `modules`. */
  module: number;
  source?: string;
  /** Follows its name if its figures are partial. */
  mark?: string;
  calls: number;
  total: number;
  self: number;
  mean: number;
  max: number;
  /** When its longest call began. */
  maxStart: number;
}

type Unit = "ns" | "count";

/** Something that frames and bubbles can be sized by. */
interface Measure {
  key: string;
  label: string;
  /** What the amount is called once those of the callees are added. */
  sumLabel: string;
  unit: Unit;
  /** The amount in each function. */
  functions: number[];
  /** The amount in each frame, without its callees and with them. */
  own: number[];
  widths: number[];
}

/** The frames of the call tree, in preorder. The first is the whole program. */
interface Flame {
  depths: number[];
  functions: number[];
  /** Call paths that have no frame, and only add to their callers' widths. */
  mergedPaths: number;
}

/**
 * Spans in time order. Each is: the time since the last one's end, its length, its label, the
 * number of calls in it, and the sum of their durations. A 0 replaces the last two for one call
 * that fills the span, as one does unless ftr paused in it.
 */
type PackedRow = number[];

interface Track {
  pid: number;
  tid: number;
  name: string;
  fiber: number;
  /** Labels are members of `enum pause_kind`. */
  pauses: PackedRow;
  /** By depth. Labels are indexes in `functions`. */
  rows: PackedRow[];
}

interface Timeline {
  /** Neighbours that fit within this time share a span; 0 if nothing is merged. */
  resolution: number;
  maxDepth: number;
  deepCalls: number;
  omittedTracks: number;
  tracks: Track[];
}

/** What `read=` counted in a function, as labels and values. */
interface CounterSums {
  function: number;
  facts: [string, string][];
}

interface Topdown {
  function: number;
  /** Percentages in the order of `topdownLabels`: none, those of level 1, or all. */
  shares: number[];
  doubts: string[];
}

interface Trace {
  version: string;
  program: string;
  warnings: string[];
  /** Options as they were typed, or nothing. */
  recordFilters: string;
  pageFilters: string;
  modules: string[];
  functions: TracedFunction[];
  flame: Flame;
  timeline: Timeline;
  counters: CounterSums[];
  topdown: Topdown[];
  /** The four categories, and then two parts of each. */
  topdownLabels: string[];
  measures: Measure[];
}
