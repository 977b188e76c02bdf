// The bubble chart: one circle for each function, whose area is the chosen measure.
"use strict";

const BUBBLE_AREA = { width: 540, height: 400 };
const MAX_BUBBLES = 120;
const SMALLEST_BUBBLE = 1 / 10000; // of the whole
const BUBBLE_TEXT = { characterWidth: 6.1, lineHeight: 12, maxLines: 3 };

/**
 * Breaks a name into lines, after an underscore or a colon where it can.
 * @param {string} name
 * @param {number} room
 * @param {number} maxLines
 */
function wrapName(name, room, maxLines) {
  const lines = [];
  let rest = shortenName(name, Math.floor(room * (maxLines - 0.5)));
  while (rest.length > room && lines.length < maxLines - 1) {
    const end = rest.slice(0, room).search(/[^_: ]*$/);
    if (end < 2) break;
    lines.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...lines, shortenName(rest, room)];
}

/**
 * As much of the name and the amount as fits.
 * @param {number} index
 * @param {Circle} circle
 */
function bubbleLabels(index, { x, y, radius }) {
  const { characterWidth, lineHeight, maxLines } = BUBBLE_TEXT;
  const room = Math.floor((1.65 * radius) / characterWidth);
  const lineCount = Math.floor((1.25 * radius) / lineHeight);
  if (room <= SHORTEST_LABEL) return [];
  const lines = wrapName(markedName(index), room, clamp(lineCount - 1, 2, maxLines));
  const amount = formatAmount(state.measure.functions[index], state.measure.unit);
  const labels = lines.map((line) => svgElement("text", {}, line));
  if (lines.length < lineCount && amount.length <= room) {
    labels.push(svgElement("text", { class: "amount" }, amount));
  }
  return labels.map((label, i) =>
    fillElement(label, { x, y: y + (i + 0.8 - labels.length / 2) * lineHeight }, []));
}

/** @param {number} index of a function @param {Circle} circle */
function drawBubble(index, circle) {
  const name = markedName(index);
  const bubble = svgElement("g",
    { id: `bubble-${index}`, class: "bubble", role: "option", "aria-label": name },
    svgElement("circle", { cx: circle.x, cy: circle.y, r: Math.max(circle.radius - 0.7, 1) }),
    ...bubbleLabels(index, circle));
  bubble.addEventListener("click", () => update({ chosen: index }));
  bubble.addEventListener("pointerleave", hideTooltip);
  bubble.addEventListener("pointermove", (event) =>
    showTooltip(name, [...functionFacts(index), moduleFact(index)], event.clientX, event.clientY));
  return bubble;
}

class BubbleChart {
  constructor() {
    this.svg = select("#bubbles svg");
    /**
     * By function, largest first.
     * @type {Map<number, SVGElement>}
     */
    this.bubbles = new Map();
    this.svg.setAttribute("viewBox", `0 0 ${BUBBLE_AREA.width} ${BUBBLE_AREA.height}`);
    bindKeys(this.svg, {
      ArrowRight: () => this.step(1),
      ArrowDown: () => this.step(1),
      ArrowLeft: () => this.step(-1),
      ArrowUp: () => this.step(-1),
    });
    watch(["measure", "hiddenModules"], () => this.layOut());
    watch(["measure", "hiddenModules", "chosen", "matches", "isDark"], () => this.mark());
  }

  layOut() {
    const { label, functions: amounts } = state.measure;
    const shown = shownFunctions().sort((a, b) => amounts[b] - amounts[a]);
    const whole = sum(shown.map((index) => amounts[index]));
    const drawn = shown.slice(0, MAX_BUBBLES).filter((i) => amounts[i] > whole * SMALLEST_BUBBLE);
    const areas = drawn.map((index) => amounts[index]);
    const circles = packCircles(areas, BUBBLE_AREA.width, BUBBLE_AREA.height);
    this.bubbles = new Map(drawn.map((index, i) => [index, drawBubble(index, circles[i])]));
    this.svg.replaceChildren(...this.bubbles.values());

    const sentences = [`Area: ${label.toLowerCase()}. Colour: module.`];
    if (drawn.length < shown.length) {
      const rest = plural(shown.length - drawn.length, "function");
      sentences.push(`Not drawn: ${rest} (${formatShare(whole - sum(areas), whole)}).`);
    }
    select("#bubbles .note").textContent = sentences.join(" ");
  }

  mark() {
    for (const [index, bubble] of this.bubbles) {
      bubble.setAttribute("fill", moduleColor(trace.functions[index].module));
      bubble.setAttribute("aria-selected", String(index === state.chosen));
      bubble.classList.toggle("dimmed", isDimmed(index) && index !== state.chosen);
    }
    const chosen = this.bubbles.get(state.chosen);
    this.svg.setAttribute("aria-activedescendant", chosen ? chosen.id : "");
  }

  /**
   * Chooses the next smaller bubble, or the next larger.
   * @param {number} distance
   */
  step(distance) {
    const order = [...this.bubbles.keys()];
    const rank = clamp(order.indexOf(state.chosen) + distance, 0, order.length - 1);
    if (order.length > 0) update({ chosen: order[rank] });
  }
}
