package dev.henge.benchmark.width;

import static org.assertj.core.api.Assertions.assertThat;

import dev.henge.benchmark.answer.Answer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantileCheckTest {
  private static final Answer LOWER = answer(10, 48.0);
  private static final Answer UPPER = answer(10, 53.5);

  @ParameterizedTest
  @CsvSource({
    "10, 48.0, true",
    "10, 53.5, true",
    "10, 47.9, false",
    "10, 54, false",
    "11, 50, false",
    "10, NaN, false"
  })
  void onlyQuantilesMayDifferAndOnlyBetweenTheBounds(long events, double median, boolean agrees) {
    assertThat(
            QuantileCheck.firstDifference(LOWER, UPPER, answer(events, median), List.of("p50"))
                .isEmpty())
        .isEqualTo(agrees);
  }

  private static Answer answer(long events, double median) {
    return new Answer(
        List.of(Answer.Row.of(Map.of("region", "a", "events", events, "p50", median))));
  }
}
