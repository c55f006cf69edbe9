package dev.henge.coordination;

import dev.henge.error.HengeException;
import dev.henge.thread.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Something that Kafka said a moment ago. While queries keep coming it is renewed behind them, and
 * while Kafka does not answer they go on with what it said last.
 */
public final class Recent<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Recent.class);
  private static final long RENEW_NANOS = Duration.ofMillis(500).toNanos();
  private static final long STALE_NANOS = Duration.ofSeconds(3).toNanos();

  private final Supplier<T> question;
  private final Executor executor;
  private final Duration patience;
  private volatile T value;
  private volatile long answeredNanos = System.nanoTime() - STALE_NANOS;
  private volatile String trouble = "";
  private long askedNanos = answeredNanos;
  private Future<?> renewal = CompletableFuture.completedFuture(null);

  public Recent(T initial, Supplier<T> question, Executor executor) {
    this(initial, question, executor, Duration.ofSeconds(1));
  }

  /** {@code patience} is how long a question is waited for when the last answer is stale. */
  public Recent(T initial, Supplier<T> question, Executor executor, Duration patience) {
    value = initial;
    this.patience = patience;
    this.question = question;
    this.executor = executor;
  }

  public T get() {
    long now = System.nanoTime();
    Future<?> pending;
    long patienceNanos;
    synchronized (this) {
      if (renewal.isDone() && now - askedNanos >= RENEW_NANOS) {
        askedNanos = now;
        renewal = CompletableFuture.runAsync(this::renew, executor);
      }
      pending = renewal;
      patienceNanos = askedNanos + patience.toNanos() - now;
    }
    if (now - answeredNanos >= STALE_NANOS) {
      Threads.await(pending, Duration.ofNanos(patienceNanos));
    }
    return value;
  }

  /** Why the last question went unanswered; empty if it did not. */
  public String trouble() {
    return trouble;
  }

  private void renew() {
    try {
      value = question.get();
      answeredNanos = System.nanoTime();
      trouble = "";
    } catch (HengeException e) {
      LOG.debug("Going on with what Kafka said before", e);
      trouble = String.valueOf(e.getMessage());
    }
  }
}
