package dev.henge.thread;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Names threads, and turns an interruption into Henge's own failure. */
public final class Threads {
  private Threads() {}

  public static ThreadFactory daemons(String name) {
    AtomicInteger made = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + made.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Henge interrupts threads only to stop. This keeps the thread's flag, and returns what to throw.
   */
  public static HengeException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new HengeException(ErrorCode.UNAVAILABLE, "Henge is shutting down.", cause);
  }
}
