/**
 * Returns what starts a new turn of some work: each call aborts the signal of the one before.
 * @param {AbortSignal} lifetime
 */
export function turns(lifetime) {
  let turn = new AbortController();
  lifetime.addEventListener("abort", () => turn.abort());
  return () => {
    turn.abort();
    turn = new AbortController();
    return lifetime.aborted ? lifetime : turn.signal;
  };
}

/**
 * Does some work again and again, resting after each round and while the tab is hidden. A slow
 * round earns a longer rest, so that a forgotten page cannot keep a server busy.
 * @param {number} restMillis
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} work
 */
export async function repeat(restMillis, signal, work) {
  let tookMillis = 0;
  while (!signal.aborted) {
    await new Promise((resolve) => setTimeout(resolve, Math.max(restMillis, 4 * tookMillis)));
    if (!signal.aborted && !document.hidden) {
      const start = performance.now();
      await work();
      tookMillis = performance.now() - start;
    }
  }
}

/**
 * Hands a failure to {@code report}, unless the work was given up.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} work
 * @param {(error: unknown) => void} report
 */
export async function attempt(signal, work, report) {
  try {
    await work();
  } catch (error) {
    if (!signal.aborted) {
      report(error);
    }
  }
}

/**
 * Draws all parts in one frame once all are ready, since a frame costs much the same however
 * little has changed. If that takes too long, each is drawn as it comes.
 * @param {((() => void) | Promise<() => void>)[]} drawings
 * @param {number} patienceMillis
 * @param {AbortSignal} signal
 */
export async function drawTogether(drawings, patienceMillis, signal) {
  await Promise.race([
    Promise.all(drawings),
    new Promise((resolve) => setTimeout(resolve, patienceMillis)),
  ]);
  await Promise.all(
    drawings.map(async (drawing) => {
      const draw = await drawing;
      signal.throwIfAborted();
      draw();
    }),
  );
}
