import { h, update } from "../core/dom.js";
import { compact, exact, moment } from "../core/format.js";
import { turns } from "../core/tasks.js";
import { paint } from "../core/theme.js";
import uPlot from "../vendor/uplot.js";
import { createPlot, legendEntry } from "./plot.js";

/**
 * @typedef {object} Line
 * @property {string | null} label
 * @property {string} color a variable of the style sheet
 * @property {(number | null)[]} values
 * @property {boolean} [isDashed]
 */

/**
 * @typedef {object} Lines
 * @property {number[]} times ascending
 * @property {Line[]} lines
 * @property {import("../core/format.js").Zone} zone
 * @property {boolean} [isUnfinished] whether the last bucket is still filling
 */

/** Lines over time. The arrow keys move its cursor, as the pointer does. */
export class TimeChart {
  /** @type {uPlot | null} */
  #plot = null;
  /** @type {Lines} */
  #shown = { times: [], lines: [], zone: "utc" };
  /** What a new plot is needed for. */
  #shape = "";
  #host;
  #legend = h("div", { class: "legend" });
  #nextPlot;
  #height;
  #zoom;

  /**
   * @param {string} label
   * @param {number} height
   * @param {AbortSignal} signal
   * @param {(first: number, last: number) => void} [zoom] gets the buckets that were dragged over
   */
  constructor(label, height, signal, zoom) {
    this.#height = height;
    this.#zoom = zoom;
    this.#nextPlot = turns(signal);
    this.#host = h("div", {
      class: "plot",
      style: { height: `${height}px` },
      tabindex: 0,
      role: "img",
      "aria-label": label,
      onkeydown: (event) => this.#step(event),
      onblur: () => this.#plot?.setCursor({ left: -10, top: -10 }),
    });
    this.element = h("div", { class: "chart" }, this.#host, this.#legend);
  }

  /** @param {Lines} shown */
  draw(shown) {
    this.#shown = shown;
    const { times, lines, zone } = shown;
    /** @type {uPlot.AlignedData} */
    const data = [times, ...lines.map((line) => line.values)];
    const shape = JSON.stringify([zone, lines.map((line) => [line.color, line.isDashed])]);
    if (this.#plot && shape === this.#shape) {
      this.#plot.setData(data);
    } else {
      this.#shape = shape;
      this.#plot = createPlot(this.#host, this.#drawing(), data, this.#nextPlot());
    }
    update(
      this.#legend,
      lines.length > 1 && lines.map((line) => legendEntry(line.color, line.label)),
    );
  }

  /** @returns {import("./plot.js").Drawing} */
  #drawing() {
    const { lines, zone } = this.#shown;
    const isAlone = lines.filter((line) => !line.isDashed).length === 1;
    /** @type {uPlot.Series[]} */
    const series = lines.map(({ color, isDashed }) => ({
      width: isDashed ? 1.25 : 1.75,
      dash: isDashed ? [4, 4] : undefined,
      stroke: (plot) => this.#stroke(plot, color),
      fill: isAlone && !isDashed ? () => paint(color, 0.1) : undefined,
      points: { size: 5, fill: () => paint(color), stroke: () => paint(color), filter: lonePoints },
    }));
    return {
      zone,
      height: this.#height,
      isSampled: true,
      format: compact,
      describe: (plot) => this.#describe(plot.cursor.idx ?? -1),
      options: {
        series: [{}, ...series],
        scales: {
          x: { range: (_, min, max) => (min < max ? [min, max] : [min - 60_000, max + 60_000]) },
          y: {
            range: (_, min, max) => uPlot.rangeNum(Math.min(0, min), Math.max(0, max), 0.1, true),
          },
        },
        cursor: {
          y: false,
          sync: { key: "time" },
          drag: { x: Boolean(this.#zoom), y: false, setScale: false, dist: 6 },
          points: { size: 7, fill: (_, index) => `var(${lines[index - 1]?.color})` },
        },
        hooks: { setSelect: [(plot) => this.#select(plot)] },
      },
    };
  }

  /**
   * The way to a bucket that is still filling is pale, so that it is not taken for a drop.
   * @param {uPlot} plot
   * @param {string} color
   */
  #stroke(plot, color) {
    const edge = plot.valToPos(this.#shown.times.at(-2) ?? Number.NaN, "x", true);
    if (!this.#shown.isUnfinished || !Number.isFinite(edge)) {
      return paint(color);
    }
    const fading = plot.ctx.createLinearGradient(edge, 0, edge + 1, 0);
    fading.addColorStop(0, paint(color));
    fading.addColorStop(1, paint(color, 0.25));
    return fading;
  }

  /** @param {number} index */
  #describe(index) {
    const { times, lines, zone, isUnfinished } = this.#shown;
    const time = times[index];
    const note = isUnfinished && index === times.length - 1 && " (still filling)";
    return (
      time !== undefined && [
        h("p", {}, moment(time, zone), note),
        lines.map((line) => legendEntry(line.color, line.label, exact(line.values[index] ?? null))),
      ]
    );
  }

  /** @param {uPlot} plot */
  #select(plot) {
    const { left, width } = plot.select;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    const [first, last] = [left, left + width].map((x) => this.#shown.times[plot.posToIdx(x)]);
    if (width > 0 && first !== undefined && last !== undefined) {
      this.#zoom?.(first, last);
    }
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const { times } = this.#shown;
    const at = this.#plot?.cursor.idx ?? times.length;
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: times.length - 1 };
    const time = times[Reflect.get(moves, event.key)];
    if (this.#plot && time !== undefined) {
      event.preventDefault();
      this.#plot.setCursor({ left: this.#plot.valToPos(time, "x"), top: 0 });
    }
  }
}

/**
 * A value between two gaps has no line, so it needs a dot even where dots would be too dense.
 * @param {uPlot} plot
 * @param {number} series
 * @param {boolean} showsAll
 */
function lonePoints(plot, series, showsAll) {
  const values = [...(plot.data[series] ?? [])];
  const isGap = (/** @type {number} */ index) => (values[index] ?? null) === null;
  return showsAll
    ? null
    : [...values.keys()].filter((index) => !isGap(index) && isGap(index - 1) && isGap(index + 1));
}
