// Zoom and search for the SVG flame graph, which is complete without them.
"use strict";

(() => {
  // As in svg.c.
  const MARGIN = 10;
  const GRAPH_WIDTH = 1180;
  const LABEL_INSET = 3;
  const CHARACTER_WIDTH = 6.7;
  const SHORTEST_LABEL = 4;
  const NARROWEST_OUTLINED = 3;

  const HELP = "Click a frame to zoom in, and the bottom one or Escape to zoom out.";
  const QUALIFIER = /^…?\w*::/;
  const ROUNDING = 0.001;

  const help = /** @type {Element} */ (document.querySelector("#help"));
  const searchButton = /** @type {Element} */ (document.querySelector("#search"));
  const frames = Array.from(document.querySelectorAll(".frame"), (group) => {
    const [title, box, label] = Array.from(group.children);
    const name = String(title.textContent).split("\n")[0];
    const [x, width] = ["x", "width"].map((key) => Number(box.getAttribute(key)));
    return { group, box, label, name, x, width };
  });

  /** @param {string} name @param {number} width */
  function fit(name, width) {
    const room = Math.floor((width - 2 * LABEL_INSET) / CHARACTER_WIDTH);
    if (room < SHORTEST_LABEL) return "";
    let rest = name;
    while (rest.length > room && QUALIFIER.test(rest)) rest = rest.replace(QUALIFIER, "…");
    const characters = Array.from(rest);
    return characters.length <= room ? rest : `${characters.slice(0, room - 1).join("")}…`;
  }

  /** @param {{x: number, width: number}} target */
  function zoom(target) {
    const scale = GRAPH_WIDTH / target.width;
    for (const frame of frames) {
      const from = Math.max(frame.x - target.x, 0);
      const to = Math.min(frame.x + frame.width - target.x, target.width);
      const isShown = to - from > ROUNDING;
      frame.group.setAttribute("display", isShown ? "inline" : "none");
      if (!isShown) continue;
      frame.group.classList.toggle("narrow", (to - from) * scale < NARROWEST_OUTLINED);
      frame.box.setAttribute("x", String(MARGIN + from * scale));
      frame.box.setAttribute("width", String((to - from) * scale));
      frame.label.setAttribute("x", String(MARGIN + from * scale + LABEL_INSET));
      frame.label.textContent = fit(frame.name, (to - from) * scale);
    }
  }

  /** @param {string} text */
  function search(text) {
    let matched = 0;
    let matchedUpTo = 0;
    for (const frame of frames) {
      const matches = text !== "" && frame.name.toLowerCase().includes(text.toLowerCase());
      frame.group.classList.toggle("match", matches);
      if (matches && frame.x + ROUNDING >= matchedUpTo) {
        matched += frame.width;
        matchedUpTo = frame.x + frame.width;
      }
    }
    const percent = ((100 * matched) / GRAPH_WIDTH).toFixed(1);
    help.textContent = text ? `${HELP} "${text}" matches ${percent}% of the time.` : HELP;
  }

  function askAndSearch() {
    search(window.prompt("Mark the functions whose names contain:") || "");
  }

  if (frames.length === 0) return;
  searchButton.textContent = "Search ( / )";
  searchButton.addEventListener("click", askAndSearch);
  help.textContent = HELP;
  for (const frame of frames) frame.group.addEventListener("click", () => zoom(frame));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom(frames[0]);
    if (event.key !== "/") return;
    event.preventDefault();
    askAndSearch();
  });
})();
