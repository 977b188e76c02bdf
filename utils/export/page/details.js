// The panel that describes the chosen function.
"use strict";

const MAX_RELATIVES = 4;

/** How often each function called the chosen one, and was called by it. */
function countRelatives() {
  const { functions } = trace.flame;
  const calls = /** @type {Measure} */ (trace.measures.find(({ key }) => key === "calls")).own;
  /** @type {Map<number, number>[]} */
  const [callers, callees] = [new Map(), new Map()];
  functions.forEach((callee, frame) => {
    const caller = functions[callTree.parents[frame]];
    if (caller === NO_FUNCTION || calls[frame] === 0) return;
    if (callee === state.chosen) callers.set(caller, (callers.get(caller) || 0) + calls[frame]);
    if (caller === state.chosen) callees.set(callee, (callees.get(callee) || 0) + calls[frame]);
  });
  return { callers, callees };
}

/** @param {HTMLElement} list @param {string} label @param {Map<number, number>} counts */
function listRelatives(list, label, counts) {
  // Calls on the paths that were merged away are not counted.
  const times = trace.flame.mergedPaths ? "≥" : "×";
  const mostFirst = [...counts].sort((a, b) => b[1] - a[1]);
  const buttons = mostFirst.slice(0, MAX_RELATIVES).map(([index, count]) => {
    const { name } = trace.functions[index];
    const choose = () => {
      update({ chosen: index });
      select("#longest").focus({ preventScroll: true });
    };
    const label = `${markedName(index, 28)} ${times}${formatCount(count)}`;
    return button({ title: name }, choose, label);
  });
  list.hidden = counts.size === 0;
  list.replaceChildren(element("span", {}, label), ...buttons);
  if (counts.size > MAX_RELATIVES) {
    list.append(element("span", {}, `and ${formatCount(counts.size - MAX_RELATIVES)} more`));
  }
}

function drawDetails() {
  select("#details").hidden = state.chosen === NO_FUNCTION;
  if (state.chosen === NO_FUNCTION) return;
  const { name, module, source } = trace.functions[state.chosen];
  const { callers, callees } = countRelatives();
  select("#chosen").replaceChildren(nameElement(state.chosen));
  select("#chosen").title = name;
  select("#origin").textContent = [trace.modules[module], source].filter(Boolean).join(" · ");
  select("#figures").replaceChildren(...factList(functionFacts(state.chosen)));
  listRelatives(select("#callers"), "Callers", callers);
  listRelatives(select("#callees"), "Callees", callees);
}

/** @param {TimelineView} timeline */
function startDetails(timeline) {
  select("#longest").addEventListener("click", () => timeline.showLongestCall(state.chosen));
  select("#unchoose").addEventListener("click", () => update({ chosen: NO_FUNCTION }));
  watch(["chosen"], drawDetails);
}
