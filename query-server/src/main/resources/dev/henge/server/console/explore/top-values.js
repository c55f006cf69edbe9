import { batched } from "./batch.js";
import { VALUE } from "./queries.js";

/**
 * Runs a topN, and returns its rows by value, in order.
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Map<import("./view.js").Value, Record<string, unknown>>>}
 */
export async function loadTop(request, signal) {
  const [all] = await batched(request, signal);
  return new Map(
    (all?.result ?? []).map((/** @type {Record<string, unknown>} */ row) => [
      row[VALUE] ?? null,
      row,
    ]),
  );
}
