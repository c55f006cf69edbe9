package dev.henge.streams;

import java.time.Duration;

/**
 * Lets the threads of a datasource with nothing to do sleep for longer. A record still ends a poll
 * at once, so only a flush or a stop waits for it, and the first write of a seal ends the lull.
 */
final class Lull {
  private static final long QUIET_NANOS = Duration.ofSeconds(5).toNanos();
  private static final Duration IDLE_POLL = Duration.ofMillis(500);

  private volatile long activeNanos = System.nanoTime();

  void interrupt() {
    activeNanos = System.nanoTime();
  }

  Duration stretch(Duration timeout) {
    return timeout.isZero() || System.nanoTime() - activeNanos < QUIET_NANOS ? timeout : IDLE_POLL;
  }
}
