import { measuresOf } from "./measures.js";
import { periodOf } from "./period.js";
import { eventCounter, grainsIn } from "./stored.js";

/** @import { Measure } from "./measures.js" */
/** @import { Outline } from "./stored.js" */
/** @import { View } from "./view.js" */

/**
 * A view with its defaults filled in from the datasource, as of one moment.
 * @typedef {object} Scene
 * @property {View} view
 * @property {import("./period.js").Period} period
 * @property {boolean} isCountLost whether rows in view were rolled up without a count that others have
 * @property {Measure[]} allMeasures
 * @property {Measure[]} measures
 * @property {Measure} rank
 * @property {string[]} allDimensions
 * @property {string[]} dimensions
 */

const USUAL_MEASURES = 3;
const USUAL_DIMENSIONS = 12;

/** Each costs a query or a chart at every refresh. */
export const MOST_MEASURES = 12;
export const MOST_DIMENSIONS = 40;

/**
 * @param {View} view
 * @param {Outline} outline
 * @returns {Scene}
 */
export function sceneOf(view, outline) {
  const period = periodOf(view, outline, Date.now());
  const { start } = view.compares ? period.previous : period.current;
  const grains = grainsIn(outline, { start, end: period.current.end });
  const allMeasures = measuresOf(outline.columns, grains);
  const chosen = allMeasures.filter(({ id }) => view.measures.includes(id)).slice(0, MOST_MEASURES);
  const measures = chosen.length
    ? chosen
    : allMeasures.filter(({ isBasic }) => isBasic).slice(0, USUAL_MEASURES);
  const columns = outline.columns.filter(({ kind }) => kind === "dimension");
  const allDimensions = columns.map(({ name }) => name);
  // Fractions seldom repeat, so their top values say little.
  const usual = columns
    .filter(({ type }) => type === "string" || type === "long")
    .map(({ name }) => name);
  const shown = allDimensions.filter((name) => view.dimensions.includes(name));
  return {
    view,
    period,
    isCountLost:
      !eventCounter(grains, outline.columns) &&
      (!outline.newest.rollup || outline.columns.some(({ kind }) => kind === "count")),
    allMeasures,
    measures,
    rank: /** @type {Measure} */ (measures.find(({ id }) => id === view.rank) ?? measures[0]),
    allDimensions,
    dimensions: shown.length ? shown.slice(0, MOST_DIMENSIONS) : usual.slice(0, USUAL_DIMENSIONS),
  };
}
