package dev.henge.engine;

import dev.henge.thread.Threads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lends spare cores to a query. The calling thread always works too, so a small query never waits
 * for another.
 */
final class Workers implements AutoCloseable {
  /** One thread's share of a job. */
  interface Task {
    void run(int worker, int item);
  }

  private final int count;
  private final ExecutorService helpers;

  Workers(int count) {
    this.count = count;
    helpers = Executors.newFixedThreadPool(Math.max(1, count - 1), Threads.daemons("henge-scan"));
  }

  int count() {
    return count;
  }

  /**
   * Runs every item once, on up to {@code threads} workers numbered from zero, and rethrows the
   * first failure.
   */
  void forEach(int items, int threads, Task task) {
    AtomicInteger next = new AtomicInteger();
    CountDownLatch unfinished = new CountDownLatch(items);
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    IntConsumer drain =
        worker -> {
          for (int item = next.getAndIncrement(); item < items; item = next.getAndIncrement()) {
            try {
              if (failure.get() == null) {
                task.run(worker, item);
              }
            } catch (RuntimeException | Error e) {
              failure.compareAndSet(null, e);
            } finally {
              unfinished.countDown();
            }
          }
        };
    for (int helper = 1; helper < Math.min(Math.min(threads, count), items); helper++) {
      int worker = helper;
      helpers.execute(() -> drain.accept(worker));
    }
    drain.accept(0);
    try {
      unfinished.await();
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    }
    Throwable thrown = failure.get();
    if (thrown != null) {
      throw thrown instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(thrown);
    }
  }

  @Override
  public void close() {
    helpers.shutdownNow();
  }
}
