package dev.henge.benchmark.harness;

/** Ends a run, with a message that is enough for the user without a stack trace. */
public final class BenchFailure extends RuntimeException {
  public BenchFailure(String message) {
    super(message);
  }

  public BenchFailure(String message, Throwable cause) {
    super(message + ": " + cause.getMessage(), cause);
  }
}
