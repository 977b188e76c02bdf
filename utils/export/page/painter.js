// Draws rows on a canvas. A pixel that many spans share is as opaque as they are dense.
"use strict";

const ROW_HEIGHT = 18;
const LABEL_INSET = 4;
const SHORTEST_LABEL = 4;
/** Narrower spans get no gap after them. */
const WIDE_SPAN = 3;
const WIDE_SPAN_OPACITY = 0.6;
const MARK_OPACITY = 0.7;

/**
 * @typedef {object} Layer
 * @property {(fn: number) => boolean} includes
 * @property {string} [fill] in place of each span's own colour
 * @property {string} [ink]
 * @property {boolean} [isMark] it must be seen, however little of it there is
 */

/**
 * Later layers go on top.
 * @param {Palette} palette
 */
function currentLayers(palette) {
  const { chosen, matches } = state;
  /** @type {Layer[]} */
  const layers = [{ includes: (fn) => fn === NO_FUNCTION || !isDimmed(fn), isMark: !!matches }];
  if (matches) {
    const includes = (/** @type {number} */ fn) => fn !== NO_FUNCTION && isDimmed(fn);
    layers.unshift({ includes, fill: palette.dimmed, ink: palette.quiet });
  }
  if (chosen !== NO_FUNCTION) {
    const includes = (/** @type {number} */ fn) => fn === chosen;
    layers.push({ includes, fill: palette.mark, ink: palette.onMark, isMark: true });
  }
  return layers;
}

class Painter {
  /**
   * Clears the canvas, and fits it to the screen's pixels.
   * @param {HTMLCanvasElement} canvas
   * @param {{from: number, to: number, palette: Palette}} view
   */
  constructor(canvas, { from, to, palette }) {
    const { fontSize, fontFamily } = getComputedStyle(canvas);
    this.from = from;
    this.to = to;
    this.palette = palette;
    this.layers = currentLayers(palette);
    this.scale = canvas.clientWidth / (to - from);
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `${fontSize} ${fontFamily}`;
    this.characterWidth = this.context.measureText("m").width;
  }

  /** @param {number} value */
  xOf(value) {
    return (clamp(value, this.from, this.to) - this.from) * this.scale;
  }

  /** @param {Row} row @param {number} y */
  paintRow(row, y) {
    for (const layer of this.layers) this.paintLayer(row, y, layer);
  }

  /** @param {Row} row @param {number} y @param {Layer} layer */
  paintLayer(row, y, layer) {
    const [first, last] = row.within(this.from, this.to);
    /** The pixel that narrow spans are being gathered in. It takes the widest one's colour. */
    let pixel = { x: -1, covered: 0, index: -1, widest: -1 };
    const finishPixel = () => {
      if (pixel.index < 0) return;
      this.setFill(row, pixel.index, layer, pixel.covered, row.leastOpacity);
      this.context.fillRect(pixel.x, y, 1, ROW_HEIGHT - 1);
    };

    for (let index = first; index < last; index++) {
      if (!layer.includes(row.functions[index])) continue;
      const left = this.xOf(row.starts[index]);
      const width = this.xOf(row.ends[index]) - left;
      if (width >= 1) {
        this.paintSpan(row, index, y, layer);
      } else if (width > 0 || row.starts[index] === row.ends[index]) {
        if (Math.floor(left) !== pixel.x) {
          finishPixel();
          pixel = { x: Math.floor(left), covered: 0, index, widest: width };
        }
        if (width > pixel.widest) Object.assign(pixel, { index, widest: width });
        pixel.covered += width * row.density(index);
      }
    }
    finishPixel();
  }

  /**
   * @param {Row} row
   * @param {number} index
   * @param {Layer} layer
   * @param {number} density
   * @param {number} leastOpacity
   */
  setFill(row, index, layer, density, leastOpacity) {
    const least = Math.max(leastOpacity, layer.isMark ? MARK_OPACITY : 0);
    this.context.globalAlpha = least + (1 - least) * Math.min(density, 1);
    this.context.fillStyle = layer.fill || row.color(index, this.palette);
  }

  /** @param {Row} row @param {number} index @param {number} y @param {Layer} layer */
  paintSpan(row, index, y, layer) {
    const { context, palette } = this;
    const left = Math.round(this.xOf(row.starts[index]));
    const width = Math.round(this.xOf(row.ends[index])) - left;
    const isWide = width > WIDE_SPAN;
    const leastOpacity = Math.max(row.leastOpacity, isWide ? WIDE_SPAN_OPACITY : 0);
    this.setFill(row, index, layer, row.density(index), leastOpacity);
    context.fillRect(left, y, isWide ? width - 1 : width, ROW_HEIGHT - 1);

    const room = Math.floor((width - 2 * LABEL_INSET) / this.characterWidth);
    if (room < SHORTEST_LABEL) return;
    const label = shortenName(row.label(index), room);
    context.globalAlpha = 1;
    context.fillStyle =
      layer.ink || (row.functions[index] === NO_FUNCTION ? palette.text : palette.ink);
    context.fillText(label, left + LABEL_INSET, y + ROW_HEIGHT - 5, width - LABEL_INSET);
  }

  /** @param {Row} row @param {number} index @param {number} y */
  outline(row, index, y) {
    const { context } = this;
    if (row.overlap(index, this.from, this.to) < 0) return;
    const left = Math.round(this.xOf(row.starts[index]));
    const width = Math.round(this.xOf(row.ends[index])) - left;
    context.globalAlpha = 1;
    context.strokeStyle = this.palette.text;
    context.lineWidth = 2;
    context.strokeRect(left + 1, y + 1, Math.max(width - 3, 1), ROW_HEIGHT - 3);
  }
}
