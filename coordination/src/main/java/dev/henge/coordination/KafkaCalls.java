package dev.henge.coordination;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.thread.Threads;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for Kafka's asynchronous calls, and reports their failures in Henge's terms. */
public final class KafkaCalls {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private KafkaCalls() {}

  /**
   * {@code activity} completes the words "while". The cause of a failure is Kafka's own exception.
   */
  public static <T> T await(Future<T> call, String activity) {
    try {
      return call.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new HengeException(
          ErrorCode.UNAVAILABLE,
          "Kafka failed while %s: %s".formatted(activity, cause.getMessage()),
          cause);
    } catch (TimeoutException e) {
      throw new HengeException(
          ErrorCode.UNAVAILABLE,
          "Kafka did not answer within %d s while %s.".formatted(PATIENCE.toSeconds(), activity),
          e);
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    }
  }
}
