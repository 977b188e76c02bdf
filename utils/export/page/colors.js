// A hue for each module, and within it a shade for each function. Violet is kept for marking.
"use strict";

const MODULE_HUES = [26, 205, 135, 345, 178, 54, 228, 85, 315];
const NAME_SHADES = 7;

/** The modules that have functions, outermost first: so the program's own code is orange. */
const usedModules = Array.from(
  new Set([...trace.functions].sort((a, b) => b.total - a.total).map((fn) => fn.module))
);

/** @param {number} module @param {number} [shade] from -1 to 1 */
function moduleColor(module, shade = 0) {
  const rank = usedModules.indexOf(module);
  const lap = Math.floor(rank / MODULE_HUES.length);
  const hue = MODULE_HUES[rank % MODULE_HUES.length] + 12 * shade;
  const saturation = (rank === 0 ? 92 : 62) / (1 + lap);
  if (state.isDark) return `hsl(${hue}, ${saturation * 0.75}%, ${63 - 2 * shade}%)`;
  return `hsl(${hue}, ${saturation}%, ${73 - 2 * shade}%)`;
}

/** @param {TracedFunction} fn */
function functionColor(fn) {
  let hash = 0;
  for (let i = 0; i < fn.name.length; i++) hash = (hash * 31 + fn.name.charCodeAt(i)) % 65521;
  return moduleColor(fn.module, (2 * (hash % NAME_SHADES)) / (NAME_SHADES - 1) - 1);
}

/** The theme's colours, for canvases, which cannot refer to the style sheet. */
function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const read = (/** @type {string} */ name) => style.getPropertyValue(name).trim();
  return {
    text: read("--text"),
    quiet: read("--quiet"),
    band: read("--band"),
    line: read("--line"),
    ink: read("--ink"),
    mark: read("--mark"),
    onMark: read("--on-mark"),
    dimmed: read("--dimmed"),
    loss: read("--loss"),
    functions: trace.functions.map(functionColor),
  };
}

/** @typedef {ReturnType<typeof readPalette>} Palette */
