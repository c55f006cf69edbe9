import { DAY, HOUR, MINUTE } from "../core/format.js";
import { bucketsFor, calendar } from "./buckets.js";
import { stepsIn } from "./stored.js";

/** @import { Bucket } from "./buckets.js" */
/** @import { Outline } from "./stored.js" */
/** @import { View } from "./view.js" */
/** @typedef {{start: number, end: number}} Span */

/**
 * A view's range at one moment.
 * @typedef {object} Period
 * @property {string} range the view's, or the default that stands in for it
 * @property {Span & {origin: number}} current the origin is where its first bucket starts
 * @property {Span & {origin: number}} previous
 * @property {Bucket} bucket
 * @property {Bucket[]} buckets those that suit the range
 * @property {number[]} times of the buckets
 * @property {boolean} isUnfinished whether the last bucket has not ended yet
 */

/** @type {Map<string, {label: string, millis: number}>} */
export const RANGES = new Map([
  ["15m", { label: "Last 15 minutes", millis: 15 * MINUTE }],
  ["1h", { label: "Last hour", millis: HOUR }],
  ["3h", { label: "Last 3 hours", millis: 3 * HOUR }],
  ["6h", { label: "Last 6 hours", millis: 6 * HOUR }],
  ["24h", { label: "Last 24 hours", millis: DAY }],
  ["7d", { label: "Last 7 days", millis: 7 * DAY }],
  ["30d", { label: "Last 30 days", millis: 30 * DAY }],
  ["90d", { label: "Last 90 days", millis: 90 * DAY }],
]);

const USUAL_POINTS = 400;
const MOST_POINTS = 3000;

/**
 * @param {View} view
 * @param {Outline} outline
 * @param {number} now
 * @returns {Period}
 */
export function periodOf(view, outline, now) {
  const span = outline.span ?? { start: now - HOUR, end: now };
  const range = view.range || defaultRange(span, outline.newest.stepMillis, now);
  const recent = RANGES.get(range);
  const wanted = recent
    ? { start: now - recent.millis, end: now }
    : range === "all"
      ? span
      : parseSpan(range);
  const length = wanted.end - wanted.start;
  const seen = { start: wanted.start - (view.compares ? length : 0), end: wanted.end };
  const buckets = bucketsFor(stepsIn(outline, seen)).filter(
    ({ millis }) => length / millis <= MOST_POINTS,
  );
  const usual = buckets.find(({ millis }) => length / millis <= USUAL_POINTS) ?? buckets.at(-1);
  const bucket = buckets.find(({ period }) => period === view.bucket) ?? usual;
  if (!bucket) {
    throw new Error("The time range is too long to draw.");
  }
  const { isFixed, floor, move } = calendar(bucket, view.zone);
  const origin = recent
    ? move(floor(now), 1 - Math.max(1, Math.round(length / bucket.millis)))
    : floor(wanted.start);
  const latest = recent ? now : wanted.end - 1;
  const last = isFixed
    ? move(origin, Math.floor((latest - origin) / bucket.millis))
    : floor(latest);
  const count = Math.round((last - origin) / bucket.millis) + 1;
  // Only a range that the user has typed may cut through a bucket.
  const whole = { start: origin, end: move(last, 1) };
  const isCut = !recent && range !== "all" && spanText(wanted) !== spanText(whole);
  const current = { origin, ...(isCut ? wanted : whole) };
  const shift = isCut ? length : origin - move(origin, -count);
  const isUnderWay = current.start < now && now < current.end;
  return {
    range,
    current,
    // An unfinished period is compared with as much of the one before.
    previous: {
      origin: origin - shift,
      start: current.start - shift,
      end: isUnderWay ? Math.min(now - shift, current.start) : current.start,
    },
    bucket,
    buckets: buckets.filter(({ millis }) => millis <= Math.max(length / 2, bucket.millis)),
    times: Array.from({ length: count }, (_, index) => move(origin, index)),
    isUnfinished: last <= now && now < whole.end,
  };
}

/** @param {Span} span */
export function spanText({ start, end }) {
  return [start, end]
    .map((millis) => new Date(millis).toISOString().replace(".000Z", "Z"))
    .join("/");
}

/**
 * @param {string} text
 * @returns {Span}
 */
export function parseSpan(text) {
  const [start = Number.NaN, end = Number.NaN] = text.split("/").map(Date.parse);
  if (!(start < end)) {
    throw new Error(`The time range "${text}" is not a start and a later end.`);
  }
  return { start, end };
}

/**
 * The latest stretch that has rows. Of a datasource that is being fed it is no more than a day, or
 * a month if a day has too few steps to draw.
 * @param {Span} span
 * @param {number} step of the newest rows
 * @param {number} now
 */
function defaultRange(span, step, now) {
  if (step > DAY) {
    return "all";
  }
  if (span.end < now - DAY || span.start > now) {
    return span.end - span.start > 90 * DAY
      ? spanText({ start: span.end - 30 * DAY, end: span.end })
      : "all";
  }
  const longest = step > HOUR ? 30 * DAY : DAY;
  const fitting = [...RANGES].find(
    ([, { millis }]) => millis >= longest || (millis > step && 1.2 * millis >= now - span.start),
  );
  return fitting?.[0] ?? "all";
}
