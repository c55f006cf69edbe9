import { DAY, duration, HOUR, MINUTE, offset, SECOND } from "../core/format.js";

/** @import { Zone } from "../core/format.js" */

/**
 * @typedef {object} Bucket
 * @property {string} period
 * @property {string} label
 * @property {number} millis on average
 * @property {number} [months]
 */

const MONTH = 30.436875 * DAY;

/** @type {Bucket[]} */
const BUCKETS = [
  ...multiples("PT#S", "second", SECOND, [1, 5, 15]),
  ...multiples("PT#M", "minute", MINUTE, [1, 5, 15]),
  ...multiples("PT#H", "hour", HOUR, [1, 6]),
  ...multiples("P#D", "day", DAY, [1, 7]),
  ...Object.entries({ month: 1, quarter: 3, year: 12, "10 years": 120 }).map(([label, months]) => ({
    period: `P${months}M`,
    label,
    millis: months * MONTH,
    months,
  })),
];

/** In a bucket of so many steps, one more or less does not show. */
const MANY_STEPS = 50;

/** Weeks are counted from this Monday. */
const MONDAY = Date.UTC(1970, 0, 5);

/**
 * The buckets that hold whole steps, shortest first. Ten-minute rows would make quarter hours rise
 * and fall in turn, and daily rows would make hours into spikes.
 * @param {number[]} steps of the stored rows
 */
export function bucketsFor(steps) {
  const longest = Math.max(...steps);
  const months = monthsIn(longest);
  if (months) {
    const fitting = BUCKETS.filter((bucket) => bucket.months && bucket.months % months === 0);
    return fitting.length ? fitting : BUCKETS.slice(-1);
  }
  const own = DAY % longest === 0 ? [] : [longest, 4 * longest].map(ofLength);
  const holds = (/** @type {Bucket} */ bucket, /** @type {number} */ step) =>
    (bucket.months ? DAY : bucket.millis) % step === 0 || bucket.millis >= MANY_STEPS * step;
  const fitting = [...own, ...BUCKETS].filter((bucket) =>
    steps.every((step) => holds(bucket, step)),
  );
  return [...new Map(fitting.map((bucket) => [bucket.millis, bucket])).values()].sort(
    (a, b) => a.millis - b.millis,
  );
}

/**
 * Finds the starts of buckets as the server does, where only days and months follow the clocks.
 * @param {Bucket} bucket
 * @param {Zone} zone
 */
export function calendar({ period, millis, months }, zone) {
  const isFixed = period.startsWith("PT");
  const floor = (/** @type {number} */ time) => {
    const wall = new Date(time + offset(time, zone));
    const month = 12 * wall.getUTCFullYear() + wall.getUTCMonth();
    const start = months
      ? Date.UTC(1970, month - (month % months) - 12 * 1970)
      : Math.floor((wall.getTime() - MONDAY) / millis) * millis + MONDAY;
    return start - offset(isFixed ? time : start, zone);
  };
  // Half a bucket allows for days of 23 and 25 hours, and for the lengths of months.
  const move = (/** @type {number} */ start, /** @type {number} */ count) =>
    isFixed ? start + count * millis : floor(start + (count + 0.5) * millis);
  return { isFixed, floor, move };
}

/**
 * How many months a step is, or zero. The server measures a month in December or January.
 * @param {number} step
 */
function monthsIn(step) {
  const months = Math.round(step / MONTH);
  return step > 30 * DAY && Math.abs(step - months * MONTH) < 2.5 * DAY ? months : 0;
}

/**
 * @param {number} millis
 * @returns {Bucket}
 */
function ofLength(millis) {
  const days = millis / DAY;
  return Number.isInteger(days)
    ? { period: `P${days}D`, label: `${days} days`, millis }
    : { period: `PT${millis / SECOND}S`, label: duration(millis), millis };
}

/**
 * @param {string} pattern of the ISO period
 * @param {string} unit
 * @param {number} millis
 * @param {number[]} counts
 */
function multiples(pattern, unit, millis, counts) {
  return counts.map((count) => ({
    period: pattern.replace("#", String(count)),
    label: count === 1 ? unit : `${count} ${unit}s`,
    millis: count * millis,
  }));
}
