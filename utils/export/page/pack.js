// Packs circles into a rectangle.
"use strict";

/** @typedef {{x: number, y: number, radius: number}} Circle */

/**
 * The two places where a new circle would touch both of these, if it can reach both.
 * @param {Circle} a
 * @param {Circle} b
 * @param {number} radius
 * @returns {Circle[]}
 */
function placesTouching(a, b, radius) {
  const [toA, toB] = [a.radius + radius, b.radius + radius];
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const squared = dx * dx + dy * dy;
  if (squared > (toA + toB) ** 2) return [];
  const along = (squared + toA * toA - toB * toB) / (2 * squared);
  const aside = Math.sqrt(Math.max((toA * toA) / squared - along * along, 0));
  return [aside, -aside].map((side) => ({
    x: a.x + along * dx - side * dy,
    y: a.y + along * dy + side * dx,
    radius,
  }));
}

/** @param {Circle} a @param {Circle} b */
function circlesOverlap(a, b) {
  return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (a.radius + b.radius) ** 2 * 0.9999;
}

/**
 * The free place nearest to the middle. `aspect` stretches the heap sideways.
 * @param {Circle[]} placed
 * @param {number} radius
 * @param {number} aspect
 * @returns {Circle}
 */
function nearestPlace(placed, radius, aspect) {
  const distance = (/** @type {Circle} */ { x, y }) => (x / aspect) ** 2 + y ** 2;
  if (placed.length === 0) return { x: 0, y: 0, radius };
  const rightEdge = Math.max(...placed.map((other) => other.x + other.radius));
  let best = { x: rightEdge + radius, y: 0, radius };
  for (let i = 1; i < placed.length; i++) {
    for (let j = 0; j < i; j++) {
      for (const place of placesTouching(placed[i], placed[j], radius)) {
        const isNearer = distance(place) < distance(best);
        if (isNearer && !placed.some((other) => circlesOverlap(place, other))) best = place;
      }
    }
  }
  return best;
}

/**
 * Circles with these areas, in proportion, that fill a rectangle.
 * @param {number[]} areas largest first
 * @param {number} width
 * @param {number} height
 */
function packCircles(areas, width, height) {
  /** @type {Circle[]} */
  const placed = [];
  for (const area of areas) placed.push(nearestPlace(placed, Math.sqrt(area), width / height));
  const [[left, right], [top, bottom]] = /** @type {const} */ (["x", "y"]).map((axis) => [
    Math.min(...placed.map((circle) => circle[axis] - circle.radius)),
    Math.max(...placed.map((circle) => circle[axis] + circle.radius)),
  ]);
  const scale = Math.min(width / (right - left), height / (bottom - top));
  return placed.map(({ x, y, radius }) => ({
    x: width / 2 + (x - (left + right) / 2) * scale,
    y: height / 2 + (y - (top + bottom) / 2) * scale,
    radius: radius * scale,
  }));
}
