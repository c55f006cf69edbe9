import { eventCounter } from "./stored.js";

/** @import { Column, Grain } from "./stored.js" */

/**
 * Something to plot and to rank by.
 * @typedef {object} Measure
 * @property {string} id such as "sum(clicks)", in URLs and as the name of its result
 * @property {string} label
 * @property {string} hint
 * @property {boolean} isZeroWhenEmpty
 * @property {boolean} isBasic whether it is fit to be shown before anything is chosen
 * @property {{name: string}[]} aggregations
 * @property {object[]} postAggregations
 */

const QUANTILES = [50, 90, 95, 99];

/** @type {Record<string, string>} */
const WORDS = { sum: "Sum", min: "Least", max: "Greatest", first: "First", last: "Last" };

/**
 * What can be measured in rows of these grains. The count of events comes first, or where that is
 * unknown the count of rows.
 * @param {Column[]} columns
 * @param {Grain[]} grains
 * @returns {Measure[]}
 */
export function measuresOf(columns, grains) {
  const counter = eventCounter(grains, columns);
  const named = counter ? columns.find(({ kind, mixed }) => kind === "count" && !mixed) : undefined;
  const [id, label] = named ? [`sum(${named.name})`, named.name] : ["count()", "events"];
  const events = counter && simple(id, label, "Count of events", counter.type, null, counter);
  const rollup = grains.some((grain) => grain.rollup);
  const measures = [
    events ?? simple("count()", "rows", "Stored rows", "count"),
    ...columns
      .filter((column) => column !== named)
      .flatMap((column) => columnMeasures(column, events, rollup)),
  ];
  return measures.sort((a, b) => Number(b.isBasic) - Number(a.isBasic));
}

/**
 * @param {Column} column
 * @param {Measure | null} events
 * @param {boolean} rollup
 * @returns {Measure[]}
 */
function columnMeasures(column, events, rollup) {
  const { name, kind, size } = column;
  switch (kind) {
    case "dimension":
      return dimensionMeasures(column, rollup);
    case "count":
      return [simple(`sum(${name})`, name, "Sum, where stored", "longSum", column)];
    case "theta":
      return [
        simple(`distinct(${name})`, name, "Distinct, estimated", "thetaSketch", column, { size }),
      ];
    case "hll":
      return [
        simple(`distinct(${name})`, name, "Distinct, estimated", "HLLSketchMerge", column, {
          lgK: size,
          round: true,
        }),
      ];
    case "quantiles":
      return QUANTILES.map((rank) => quantile(column, rank));
    default: {
      if (column.type === "string" || !Object.hasOwn(WORDS, kind)) {
        return [];
      }
      const own = reduction(column, kind, name);
      return kind === "sum" && events && !column.mixed
        ? [own, perEvent(column, own, events)]
        : [own];
    }
  }
}

/**
 * @param {Column} column
 * @param {boolean} rollup
 * @returns {Measure[]}
 */
function dimensionMeasures(column, rollup) {
  const { name, type } = column;
  const extra = { fields: [name], round: true };
  const measures = [
    simple(
      `distinct(${name})`,
      `distinct ${name}`,
      "Distinct, estimated",
      "cardinality",
      null,
      extra,
    ),
  ];
  if (type !== "string") {
    // Rollup stores equal values once, which changes a sum and a mean.
    const kinds = rollup ? ["min", "max"] : ["sum", "min", "max"];
    measures.push(...kinds.map((kind) => reduction(column, kind, `${kind} of ${name}`)));
    if (!rollup) {
      measures.push(simple(`mean(${name})`, `mean of ${name}`, "Mean", "doubleMean", column));
    }
  }
  const isIdentifier = /(^|[_.-])id$|Id$|ID$/.test(name);
  return measures.map((measure) => ({
    ...measure,
    isBasic: !isIdentifier && measure.id.startsWith("mean("),
  }));
}

/**
 * @param {Column} column
 * @param {string} kind
 * @param {string} label
 */
function reduction(column, kind, label) {
  const number = column.type === "long" ? "long" : "double";
  const type = number + kind.charAt(0).toUpperCase() + kind.slice(1);
  return simple(`${kind}(${column.name})`, label, WORDS[kind] ?? "", type, column);
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string} hint
 * @param {string} type of the aggregator
 * @param {Column | null} column
 * @param {object} extra fields of the aggregator
 * @returns {Measure}
 */
function simple(id, label, hint, type, column = null, extra = {}) {
  const aggregator = { type, name: id, fieldName: column?.name, ...extra };
  const isZeroWhenEmpty = /^(count|sum|distinct)\(/.test(id);
  return {
    id,
    label,
    hint,
    isZeroWhenEmpty,
    isBasic: true,
    aggregations: [aggregator],
    postAggregations: [],
  };
}

/**
 * @param {Column} column
 * @param {Measure} sum
 * @param {Measure} events
 * @returns {Measure}
 */
function perEvent({ name, partial }, sum, events) {
  const id = `mean(${name})`;
  // Events from before the sum was stored must not dilute it.
  const filter = { type: "not", field: { type: "null", column: name } };
  const divisors = events.aggregations.map((aggregator) =>
    partial ? { type: "filtered", name: `count(${name})`, filter, aggregator } : aggregator,
  );
  const aggregations = [...sum.aggregations, ...divisors];
  const fields = aggregations.map((part) => ({ type: "fieldAccess", fieldName: part.name }));
  return {
    id,
    label: `${name} per event`,
    hint: partial ? "Mean, where stored" : "Mean",
    isZeroWhenEmpty: false,
    isBasic: false,
    aggregations,
    postAggregations: [{ type: "arithmetic", name: id, fn: "quotient", fields }],
  };
}

/**
 * @param {Column} column
 * @param {number} rank
 * @returns {Measure}
 */
function quantile({ name, size }, rank) {
  const id = `p${rank}(${name})`;
  const sketch = {
    type: "quantilesDoublesSketch",
    name: `sketch(${name})`,
    fieldName: name,
    k: size,
  };
  const field = { type: "fieldAccess", fieldName: sketch.name };
  return {
    id,
    label: `${name} p${rank}`,
    hint: "Percentile, estimated",
    isZeroWhenEmpty: false,
    isBasic: rank === 50,
    aggregations: [sketch],
    postAggregations: [
      { type: "quantilesDoublesSketchToQuantile", name: id, field, fraction: rank / 100 },
    ],
  };
}

/**
 * A measure's value in a row of a reply, or where there is no row.
 * @param {Measure} measure
 * @param {Record<string, unknown> | undefined} row
 */
export function measured(measure, row) {
  const value = Number(row?.[measure.id] ?? Number.NaN);
  if (!Number.isFinite(value)) {
    return measure.isZeroWhenEmpty ? 0 : null;
  }
  return measure.id.startsWith("distinct(") ? Math.round(value) : value;
}
