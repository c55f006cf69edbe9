import { TimeChart } from "../charts/time-chart.js";
import { h, update } from "../core/dom.js";
import { compact, exact } from "../core/format.js";
import { turns } from "../core/tasks.js";
import { SERIES_COLORS, seriesColor } from "../core/theme.js";
import { failure, iconButton } from "../core/widgets.js";
import { batched } from "./batch.js";
import { calendar } from "./buckets.js";
import { change } from "./change.js";
import { measured } from "./measures.js";
import { spanText } from "./period.js";
import { seriesQuery, splitQuery, topQuery, VALUE } from "./queries.js";
import { showQueries } from "./query-dialog.js";
import { loadTop } from "./top-values.js";
import { filteredValues } from "./view.js";

/** @import { Line } from "../charts/time-chart.js" */
/** @import { Measure } from "./measures.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Value, View } from "./view.js" */
/** @typedef {Record<string, unknown>} Row */
/** @typedef {{head: HTMLElement, chart: TimeChart}} Panel */
/** @typedef {{buckets: Row[], total: Row | undefined}} Series the buckets have holes */

const USUAL_SPLIT = 5;

/** A chart and a total for each measure. They share their queries. */
export class SeriesPanels {
  #problem = h("div");
  #cards = h("div", { class: "series-cards" });
  element = h("div", { class: "series" }, this.#problem, this.#cards);
  /** Whether no row is in view. */
  isEmpty = false;
  /** @type {Panel[]} */
  #panels = [];
  /** The end of the bucket that starts at a time. */
  #endOf = (/** @type {number} */ start) => start;
  #shape = "";
  #nextPanels;
  #change;

  /**
   * @param {(changes: Partial<View>) => void} changeView
   * @param {AbortSignal} signal
   */
  constructor(changeView, signal) {
    this.#change = changeView;
    this.#nextPanels = turns(signal);
  }

  /**
   * Returns what draws the answers.
   * @param {Scene} scene
   * @param {AbortSignal} signal
   */
  async load(scene, signal) {
    const { view, period } = scene;
    /** @type {import("./query-dialog.js").Queries} */
    const asked = [["This period", seriesQuery(scene, period.current)]];
    if (view.compares) {
      asked.push(["Previous period", seriesQuery(scene, period.previous)]);
    }
    const [current, previous, split] = await Promise.all([
      loadSeries(scene, period.current, signal),
      view.compares ? loadSeries(scene, period.previous, signal) : null,
      view.split ? loadSplit(scene, asked, signal) : null,
    ]);
    return () => {
      this.isEmpty = current.buckets.length === 0;
      update(this.#problem);
      this.#cards.hidden = false;
      this.#endOf = (start) => calendar(period.bucket, view.zone).move(start, 1);
      this.#arrange(scene.measures);
      for (const [index, measure] of scene.measures.entries()) {
        const { head, chart } = /** @type {Panel} */ (this.#panels[index]);
        update(head, heading(measure, current, previous, asked));
        chart.draw({
          times: period.times,
          zone: view.zone,
          isUnfinished: period.isUnfinished,
          lines: lines(scene, measure, current, previous, split),
        });
      }
    };
  }

  /** @param {unknown} error */
  fail(error) {
    this.isEmpty = false;
    update(this.#problem, failure(error));
    this.#cards.hidden = true;
  }

  /** @param {Measure[]} measures */
  #arrange(measures) {
    const shape = JSON.stringify(measures.map(({ id, label }) => [id, label]));
    if (shape === this.#shape) {
      return;
    }
    this.#shape = shape;
    const signal = this.#nextPanels();
    const height = [380, 250][measures.length - 1] ?? 168;
    const zoom = (/** @type {number} */ start, /** @type {number} */ last) =>
      this.#change({ range: spanText({ start, end: this.#endOf(last) }), bucket: "" });
    this.#panels = measures.map(({ label }) => ({
      head: h("div", { class: "card-head" }),
      chart: new TimeChart(`${label} over time`, height, signal, zoom),
    }));
    this.#cards.replaceChildren(
      ...this.#panels.map(({ head, chart }) =>
        h("section", { class: "card" }, head, chart.element),
      ),
    );
  }
}

/**
 * @param {Measure} measure
 * @param {Series} current
 * @param {Series | null} previous
 * @param {import("./query-dialog.js").Queries} asked
 */
function heading(measure, current, previous, asked) {
  const total = measured(measure, current.total);
  return [
    h("h2", {}, measure.label, h("small", {}, measure.hint)),
    previous ? change(total, measured(measure, previous.total)) : h("span"),
    h("strong", { class: "total", title: exact(total) }, compact(total)),
    iconButton("code", `Show the query of ${measure.label}`, () => showQueries(asked)),
  ];
}

/**
 * @param {Scene} scene
 * @param {Measure} measure
 * @param {Series} current
 * @param {Series | null} previous
 * @param {Map<Value, Row[]> | null} split
 * @returns {Line[]}
 */
function lines({ period }, measure, current, previous, split) {
  const values = (/** @type {Row[]} */ rows) =>
    period.times.map((_, at) => measured(measure, rows[at]));
  if (split) {
    return [...split].map(([value, rows], index) => ({
      label: value,
      color: seriesColor(index),
      values: values(rows),
    }));
  }
  const now = {
    label: previous ? "This period" : measure.label,
    color: seriesColor(0),
    values: values(current.buckets),
  };
  return previous
    ? [
        now,
        {
          label: "Previous period",
          color: "--faint",
          isDashed: true,
          values: values(previous.buckets),
        },
      ]
    : [now];
}

/**
 * @param {Scene} scene
 * @param {import("./queries.js").When} when
 * @param {AbortSignal} signal
 * @returns {Promise<Series>}
 */
async function loadSeries(scene, when, signal) {
  /** @type {Series} */
  const series = { buckets: [], total: undefined };
  for (const { timestamp, result } of await batched(seriesQuery(scene, when), signal)) {
    if (timestamp) {
      series.buckets[bucketOf(timestamp, when.origin, scene)] = result;
    } else {
      series.total = result;
    }
  }
  return series;
}

/**
 * The buckets of the values that the filter keeps, or else of the top ones.
 * @param {Scene} scene
 * @param {import("./query-dialog.js").Queries} asked gains the query
 * @param {AbortSignal} signal
 */
async function loadSplit(scene, asked, signal) {
  const { view, period } = scene;
  let values = filteredValues(view, view.split, false).slice(0, SERIES_COLORS);
  if (!values.length) {
    const top = await loadTop(topQuery(scene, period.current, view.split, USUAL_SPLIT), signal);
    values = [...top.keys()];
  }
  /** @type {Map<Value, Row[]>} */
  const split = new Map(values.map((value) => [value, []]));
  if (!values.length) {
    return null;
  }
  asked.unshift([`By ${view.split}`, splitQuery(scene, values)]);
  for (const { timestamp, event } of await batched(splitQuery(scene, values), signal)) {
    // A row with several values also brings those that were not asked for.
    const buckets = split.get(event[VALUE] ?? null) ?? [];
    buckets[bucketOf(timestamp, period.current.origin, scene)] = event;
  }
  return split;
}

/**
 * @param {string} timestamp
 * @param {number} origin
 * @param {Scene} scene
 */
function bucketOf(timestamp, origin, scene) {
  return Math.round((Date.parse(timestamp) - origin) / scene.period.bucket.millis);
}
