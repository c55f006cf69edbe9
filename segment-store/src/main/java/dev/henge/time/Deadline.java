package dev.henge.time;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import java.time.Duration;

/** The moment at which a request gives up. */
public record Deadline(long endNanos, Duration allowed) {
  public static Deadline after(Duration allowed) {
    return new Deadline(System.nanoTime() + allowed.toNanos(), allowed);
  }

  public boolean hasPassed() {
    return System.nanoTime() - endNanos >= 0;
  }

  public Duration remaining() {
    return Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
  }

  /** Fails if the deadline has passed; {@code activity} completes the words "timed out while". */
  public void check(String activity) {
    if (hasPassed()) {
      throw new HengeException(
          ErrorCode.TIMEOUT,
          "Timed out after %d ms while %s.".formatted(allowed.toMillis(), activity));
    }
  }
}
