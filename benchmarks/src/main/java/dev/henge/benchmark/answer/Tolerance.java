package dev.henge.benchmark.answer;

import java.util.Locale;

/** How far a measure may lie from the expected one: a fixed amount plus a share of the expected. */
public record Tolerance(double absolute, double relative) {
  /**
   * For an answer that depends on which events share a stored row, from a system that holds more
   * rows than perfect rollup would. Rows are split where a segment ends, and busy placements are
   * split far more often than the average one: hence the factor, and the allowance for small
   * counts.
   */
  public static Tolerance forSurplusRows(long storedRows, long perfectRows) {
    double surplusShare = (double) Math.abs(storedRows - perfectRows) / perfectRows;
    return new Tolerance(5, 10 * surplusShare);
  }

  boolean admits(Number expected, Number actual) {
    return Math.abs(actual.doubleValue() - expected.doubleValue())
        <= absolute + relative * Math.abs(expected.doubleValue());
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%.0f plus %.2f%%", absolute, 100 * relative);
  }
}
