// The page's heading and its controls, and the start of every view.
"use strict";

function showSummary() {
  const { tracks, omittedTracks } = trace.timeline;
  const threads = new Set(tracks.map((track) => track.tid)).size;
  const processes = processCount > 1 ? ` in ${formatCount(processCount)} processes` : "";
  document.title = `${trace.program} · ftr`;
  select("#program").textContent = trace.program;
  select("#summary").textContent = [
    `${formatTime(totalTime)} in ${plural(totalCalls, "call")}`,
    plural(trace.functions.length, "function"),
    (omittedTracks ? "at least " : "") + plural(threads, "thread") + processes,
  ].join(" · ");
  select("#version").textContent = `Made by ftr ${trace.version}`;
  select("#warnings").hidden = trace.warnings.length === 0;
  for (const text of trace.warnings) select("#warnings").append(element("li", {}, text));
}

function showFilters() {
  const stages = [["Recorded with ", trace.recordFilters], ["Shown with ", trace.pageFilters]];
  const used = stages.filter(([, options]) => options);
  select("#filters").hidden = used.length === 0;
  for (const [words, options] of used) {
    select("#filters").append(words, element("code", {}, options), ". ");
  }
  select("#filters").append("The calls that filters drop are not on this page.");
}

/** Follows the system until the button is pressed. */
function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  watch(["isDark"], () => {
    document.documentElement.classList.toggle("dark", state.isDark);
    select("#theme").textContent = state.isDark ? "Light" : "Dark";
  });
  update({ isDark: system.matches });
  system.addEventListener("change", () => update({ isDark: system.matches }));
  select("#theme").addEventListener("click", () => update({ isDark: !state.isDark }));
}

function startMeasureMenu() {
  const menu = /** @type {HTMLSelectElement} */ (select("#measure"));
  menu.append(...trace.measures.map(({ key, label }) => element("option", { value: key }, label)));
  menu.value = state.measure.key;
  menu.addEventListener("change", () => update({ measure: trace.measures[menu.selectedIndex] }));
}

/** @param {string} query text, or a /regular expression/ @returns {(name: string) => boolean} */
function matcherFor(query) {
  if (/^\/.+\/$/.test(query)) {
    try {
      const pattern = new RegExp(query.slice(1, -1), "i");
      return (name) => pattern.test(name);
    } catch (error) {
      // What is no expression is searched for as text.
    }
  }
  return (name) => name.toLowerCase().includes(query.toLowerCase());
}

/** @param {FunctionTable} table */
function startSearch(table) {
  const box = /** @type {HTMLInputElement} */ (select("#search"));
  box.addEventListener("input", () => {
    const matches = matcherFor(box.value);
    update({ matches: box.value ? trace.functions.map((fn) => matches(fn.name)) : null });
  });
  bindKeys(box, {
    Enter: () => update({ chosen: table.order.length > 0 ? table.order[0] : NO_FUNCTION }),
  });
  watch(["matches"], () => {
    if (!state.matches) box.value = "";
  });
}

function startShortcuts() {
  const help = /** @type {HTMLDialogElement} */ (select("#help"));
  select("#help-button").addEventListener("click", () => help.showModal());
  window.addEventListener("wheel", hideTooltip, { passive: true });
  document.addEventListener("keydown", (event) => {
    if (help.open || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") {
      hideTooltip();
      update({ chosen: NO_FUNCTION, matches: null });
    }
    if (event.target === select("#search") || !["/", "?"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "/") select("#search").focus();
    else help.showModal();
  });
}

function startPage() {
  showSummary();
  showFilters();
  startTheme();
  startMeasureMenu();
  startShortcuts();
  if (trace.functions.length === 0) {
    select("#empty").hidden = false;
    for (const section of document.querySelectorAll("section")) section.hidden = true;
    return;
  }
  startTopdown();
  startFlame();
  startModuleFilter();
  startSearch(new FunctionTable());
  new BubbleChart();
  startDetails(new TimelineView());
}

startPage();
