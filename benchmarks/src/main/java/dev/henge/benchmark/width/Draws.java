package dev.henge.benchmark.width;

import java.util.random.RandomGenerator;

/** Draws that a seed repeats on every JDK, which {@code nextGaussian} does not promise. */
final class Draws {
  private Draws() {}

  /** The shape of latencies and sizes: {@code spread} is the deviation of the logarithm. */
  static double logNormal(RandomGenerator random, double median, double spread) {
    double radius = StrictMath.sqrt(-2 * StrictMath.log(1 - random.nextDouble()));
    double normal = radius * StrictMath.cos(2 * Math.PI * random.nextDouble());
    return median * StrictMath.exp(spread * normal);
  }
}
