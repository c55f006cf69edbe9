package dev.henge.benchmark.harness;

/** Names that keep one run's topics and datasources apart from another's. */
public final class RunId {
  private RunId() {}

  /** A short name that sorts after those made earlier. */
  public static String next() {
    return Long.toString(System.currentTimeMillis(), Character.MAX_RADIX);
  }
}
