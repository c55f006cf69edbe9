// Specs change and compaction coarsens, so what a row stands for depends on its time.

/** @import { Span } from "./period.js" */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} kind "dimension", or how a metric's rows combine
 * @property {string} [type]
 * @property {number} [size]
 * @property {boolean} partial whether some rows may have been stored without it
 * @property {boolean} mixed whether some rows may have another kind of column under its name
 */

/**
 * What a stored row stands for.
 * @typedef {object} Grain
 * @property {number} stepMillis
 * @property {boolean} rollup
 * @property {string[]} counts the metrics that count all of a rolled-up row's events
 */

/**
 * @typedef {object} Outline
 * @property {Span | null} span
 * @property {Grain} newest
 * @property {{span: Span, grain: Grain}[]} stretches
 * @property {Column[]} columns
 */

/**
 * The grains of the rows in a span, or that of the next rows if it has none yet.
 * @param {Outline} outline
 * @param {Span} span
 */
export function grainsIn({ stretches, newest }, { start, end }) {
  const grains = stretches
    .filter(({ span }) => span.start < end && start < span.end)
    .map(({ grain }) => grain);
  return grains.length ? grains : [newest];
}

/**
 * The steps of the rows that stand for any moment of a span.
 * @param {Outline} outline
 * @param {Span} span
 */
export function stepsIn(outline, span) {
  const stretches = outline.stretches.map(({ span: { start, end }, grain }) => ({
    // A short month must not reach into the next one.
    span: { start, end: end + 0.9 * (grain.stepMillis - 1) },
    grain,
  }));
  return grainsIn({ ...outline, stretches }, span).map(({ stepMillis }) => stepMillis);
}

/**
 * An aggregator, without its name, that counts the events in rows of these grains. Returns null if
 * some do not say how many they stand for.
 * @param {Grain[]} grains
 * @param {Column[]} columns
 */
export function eventCounter(grains, columns) {
  const rolledUp = grains.filter(({ rollup }) => rollup);
  if (!rolledUp.length) {
    return { type: "count" };
  }
  const shared = grains[0]?.counts.find((name) =>
    grains.every(({ counts }) => counts.includes(name)),
  );
  if (shared) {
    return { type: "longSum", fieldName: shared };
  }
  // Where one of these has a value, that is the row's count. A row with none is one event.
  const names = columns
    .filter(({ kind, mixed }) => kind === "count" && !mixed)
    .map(({ name }) => name);
  if (!rolledUp.every(({ counts }) => counts.some((name) => names.includes(name)))) {
    return null;
  }
  const expression = names.reduce((rest, name) => `nvl(${JSON.stringify(name)}, ${rest})`, "1");
  return { type: "longSum", expression };
}
