// The mouse, the keys and the buttons of a chart.
"use strict";

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;
const DRAG_THRESHOLD = 4;
const WHEEL_PER_DOUBLING = 150;

class ChartControls {
  /** @param {Chart} chart @param {HTMLElement} toolbar @param {{clickZooms: boolean}} options */
  constructor(chart, toolbar, { clickZooms }) {
    this.chart = chart;
    this.bindMouse(clickZooms);
    this.bindKeyboard();
    toolbar.append(
      button({ "aria-label": "Zoom out" }, () => chart.zoomBy(1 / ZOOM_STEP), "−"),
      button({ "aria-label": "Zoom in" }, () => this.zoomIn(), "+"),
      button({}, () => chart.zoomOut(), "Show all")
    );
  }

  /** @param {boolean} clickZooms */
  bindMouse(clickZooms) {
    const { chart } = this;
    const { canvas } = chart;
    let pressX = 0;
    let grabbed = 0;
    let isDragging = false;

    canvas.addEventListener("pointerdown", (event) => {
      pressX = event.clientX;
      grabbed = chart.valueAt(pressX);
      isDragging = false;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const isPressed = canvas.hasPointerCapture(event.pointerId);
      if (isPressed && Math.abs(event.clientX - pressX) > DRAG_THRESHOLD) isDragging = true;
      if (isPressed && isDragging) {
        chart.panBy((grabbed - chart.valueAt(event.clientX)) / (chart.to - chart.from));
      }
      const place = isPressed ? null : chart.placeAt(event);
      canvas.style.cursor = place ? "pointer" : "";
      this.describe(place, event.clientX, event.clientY);
    });
    canvas.addEventListener("pointerleave", hideTooltip);
    canvas.addEventListener("click", (event) => {
      // The first click of two may have moved another span under the pointer.
      const isSecond = event.detail > 1;
      const place = isSecond ? chart.cursor : chart.placeAt(event);
      if (!isDragging) this.choose(place, clickZooms || isSecond);
    });
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  /**
   * A plain turn is left to scroll the chart and the page.
   * @param {WheelEvent} event
   */
  turnWheel(event) {
    const { chart } = this;
    if (event.ctrlKey || event.metaKey) {
      chart.zoomBy(2 ** (-event.deltaY / WHEEL_PER_DOUBLING), chart.valueAt(event.clientX));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      chart.panBy((event.deltaX || event.deltaY) / chart.box.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
    hideTooltip();
  }

  bindKeyboard() {
    const { chart } = this;
    bindKeys(chart.box, {
      ArrowLeft: () => this.moveCursor((place) => this.beside(place, -1)),
      ArrowRight: () => this.moveCursor((place) => this.beside(place, 1)),
      ArrowUp: () => this.moveCursor((place) => this.across(place, -1)),
      ArrowDown: () => this.moveCursor((place) => this.across(place, 1)),
      "Shift+ArrowLeft": () => chart.panBy(-PAN_STEP),
      "Shift+ArrowRight": () => chart.panBy(PAN_STEP),
      " ": () => this.choose(chart.cursor, false),
      Enter: () => this.choose(chart.cursor, true),
      "+": () => this.zoomIn(),
      "=": () => this.zoomIn(),
      "-": () => chart.zoomBy(1 / ZOOM_STEP),
      0: () => chart.zoomOut(),
      Escape: () => {
        chart.cursor = null;
        chart.zoomOut();
      },
    });
    chart.box.addEventListener("blur", () => {
      chart.cursor = null;
      chart.redraw();
      hideTooltip();
    });
  }

  /** Towards the cursor, if there is one. */
  zoomIn() {
    const { chart } = this;
    const [start, end] = chart.cursor ? chart.rangeOf(chart.cursor) : [chart.from, chart.to];
    chart.zoomBy(ZOOM_STEP, clamp((start + end) / 2, chart.from, chart.to));
  }

  /** @param {Place | null} place @param {boolean} zooms */
  choose(place, zooms) {
    const { chart } = this;
    const row = place && chart.rows[place.row];
    hideTooltip();
    if (row && row.action) {
      row.action();
      chart.cursor = place;
      return;
    }
    chart.cursor = place;
    if (place && zooms) {
      const [start, end] = chart.rangeOf(place);
      chart.show(start, end);
    }
    update({ chosen: row && place ? row.functions[place.index] : NO_FUNCTION });
  }

  /** @param {Place} place @param {number} step */
  beside({ row, index }, step) {
    return { row, index: clamp(index + step, 0, this.chart.rows[row].starts.length - 1) };
  }

  /**
   * The widest span over or under this one.
   * @param {Place} place
   * @param {number} step
   */
  across(place, step) {
    const { chart } = this;
    const [from, to] = chart.rangeOf(place).map((value) => clamp(value, chart.from, chart.to));
    for (let row = place.row + step; chart.rows[row]; row += step) {
      const index = chart.rows[row].widestWithin(from, to);
      if (index >= 0) return { row, index };
    }
    return place;
  }

  /**
   * The first key puts the cursor on the top row.
   * @param {(place: Place) => Place} move
   */
  moveCursor(move) {
    const { chart } = this;
    if (chart.rows.length === 0) return;
    const place = chart.cursor ? move(chart.cursor) : { row: 0, index: 0 };
    chart.setCursor(place);
    const { left, top, width } = chart.sheet.getBoundingClientRect();
    const offset = Math.max(chart.rangeOf(place)[0] - chart.from, 0) / (chart.to - chart.from);
    this.describe(place, left + offset * width, top + (place.row + 0.5) * ROW_HEIGHT);
  }

  /** @param {Place | null} place @param {number} x @param {number} y */
  describe(place, x, y) {
    if (!place) {
      hideTooltip();
      return;
    }
    const row = this.chart.rows[place.row];
    showTooltip(row.label(place.index), row.facts(place.index), x, y);
  }
}
