// A request costs the browser more than a quick query costs the server, so panels share theirs.

import { ApiError, query, queryInTurn } from "../core/api.js";

/** @typedef {{request: object, resolve: (reply: Promise<any>) => void}} Waiting */

/** @type {WeakMap<AbortSignal, Waiting[]>} */
const batches = new WeakMap();

/**
 * Runs a native query together with the others that the current task asks for under this signal.
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export function batched(request, signal) {
  if (!batches.has(signal)) {
    batches.set(signal, []);
    setTimeout(() => send(signal));
  }
  return new Promise((resolve) => batches.get(signal)?.push({ request, resolve }));
}

/** @param {AbortSignal} signal */
async function send(signal) {
  const waiting = batches.get(signal) ?? [];
  batches.delete(signal);
  const requests = waiting.map(({ request }) => request);
  const replies = await queryInTurn(requests, signal).then(
    (answered) => answered.map((reply) => Promise.resolve(reply)),
    // Unless the server is out of reach, the failure is that of the first query.
    (error) =>
      (error instanceof ApiError && error.status ? [0] : requests).map(() => Promise.reject(error)),
  );
  for (const [index, { request, resolve }] of waiting.entries()) {
    resolve(replies[index] ?? query(request, signal));
  }
}
