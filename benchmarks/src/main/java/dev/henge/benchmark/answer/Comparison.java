package dev.henge.benchmark.answer;

import dev.henge.benchmark.answer.Answer.Row;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Finds the first difference between two answers. */
public final class Comparison {
  /** Sums of doubles depend on the order of addition. */
  private static final Tolerance ROUNDING = new Tolerance(0, 1e-9);

  private Comparison() {}

  /**
   * Requires the same rows in the same order, with equal integers and doubles equal but for
   * rounding.
   */
  public static Optional<String> firstDifference(Answer expected, Answer actual) {
    for (int i = 0; i < Math.min(expected.rows().size(), actual.rows().size()); i++) {
      Row expectedRow = expected.rows().get(i);
      Row actualRow = actual.rows().get(i);
      if (!expectedRow.labels().equals(actualRow.labels())
          || !measuresAgree(expectedRow, actualRow, Comparison::areEqual)) {
        return Optional.of(describe(i, expectedRow, actualRow));
      }
    }
    return differenceInLength(expected, actual);
  }

  /**
   * Lets measures differ within a tolerance. If rows are ranked by a measure, those that are within
   * the tolerance of each other may also change places, even across the limit.
   */
  public static Optional<String> firstDifferenceBeyond(
      Tolerance tolerance, @Nullable String rankedBy, Answer expected, Answer actual) {
    if (expected.rows().size() != actual.rows().size()) {
      return differenceInLength(expected, actual);
    }
    Map<Map<String, String>, Row> expectedByLabels = byLabels(expected);
    Map<Map<String, String>, Row> actualByLabels = byLabels(actual);
    if (actualByLabels.size() < actual.rows().size()) {
      return Optional.of("two rows have the same labels");
    }
    for (int i = 0; i < expected.rows().size(); i++) {
      Row expectedRow = expected.rows().get(i);
      Row actualRow = actual.rows().get(i);
      Row namesake = expectedByLabels.get(actualRow.labels());
      if (namesake != null && !measuresAgree(namesake, actualRow, tolerance::admits)) {
        return Optional.of(describe(i, namesake, actualRow));
      }
      if (expectedRow.labels().equals(actualRow.labels())) {
        continue;
      }
      Row last = expected.rows().get(expected.rows().size() - 1);
      boolean isInPlace =
          rankedBy != null
              && areTied(tolerance, rankedBy, expectedRow, actualRow)
              && (namesake != null || areTied(tolerance, rankedBy, last, actualRow))
              && (actualByLabels.containsKey(expectedRow.labels())
                  || areTied(tolerance, rankedBy, expectedRow, last));
      if (!isInPlace) {
        return Optional.of(describe(i, expectedRow, actualRow));
      }
    }
    return Optional.empty();
  }

  private static boolean areEqual(Number expected, Number actual) {
    return (expected instanceof Long && actual instanceof Long)
        ? expected.longValue() == actual.longValue()
        : ROUNDING.admits(expected, actual);
  }

  private static boolean areTied(Tolerance tolerance, String measure, Row expected, Row actual) {
    return measureAgrees(measure, expected, actual, tolerance::admits);
  }

  private static boolean measuresAgree(
      Row expected, Row actual, BiPredicate<Number, Number> agree) {
    return expected.measures().size() == actual.measures().size()
        && expected.measures().keySet().stream()
            .allMatch(measure -> measureAgrees(measure, expected, actual, agree));
  }

  private static boolean measureAgrees(
      String measure, Row expected, Row actual, BiPredicate<Number, Number> agree) {
    Number expectedValue = expected.measures().get(measure);
    Number actualValue = actual.measures().get(measure);
    return expectedValue != null && actualValue != null && agree.test(expectedValue, actualValue);
  }

  private static Map<Map<String, String>, Row> byLabels(Answer answer) {
    Map<Map<String, String>, Row> rows = new HashMap<>();
    answer.rows().forEach(row -> rows.put(row.labels(), row));
    return rows;
  }

  private static Optional<String> differenceInLength(Answer expected, Answer actual) {
    return expected.rows().size() == actual.rows().size()
        ? Optional.empty()
        : Optional.of(
            "expected %d rows, but got %d".formatted(expected.rows().size(), actual.rows().size()));
  }

  private static String describe(int index, Row expected, Row actual) {
    return "row %d: expected %s, but got %s".formatted(index + 1, expected, actual);
  }
}
