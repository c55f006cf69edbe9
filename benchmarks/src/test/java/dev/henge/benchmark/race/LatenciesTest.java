package dev.henge.benchmark.race;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LatenciesTest {
  @Test
  void aPercentileIsTheLeastTimeThatSoManyAreWithin() {
    Latencies times = new Latencies();
    assertThat(times.percentileMillis(50)).isEmpty();
    for (int millis = 200; millis >= 1; millis--) {
      times.add(millis * 1_000_000L);
    }
    assertThat(times.percentileMillis(50)).hasValue(100);
    assertThat(times.percentileMillis(99)).hasValue(198);
    assertThat(times.percentileMillis(100)).hasValue(200);
  }
}
