package dev.henge.benchmark.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.henge.benchmark.harness.BenchFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ThroughputTest {
  @Test
  void everyQueryOfTheMixRunsEquallyOften() {
    List<AtomicInteger> runs = Stream.generate(AtomicInteger::new).limit(7).toList();
    List<Runnable> mix = runs.stream().<Runnable>map(count -> count::incrementAndGet).toList();
    Throughput.queriesPerSecond(mix, 4, Duration.ofMillis(20));
    assertThat(runs.get(0)).hasPositiveValue();
    assertThat(runs).extracting(AtomicInteger::get).containsOnly(runs.get(0).get());
  }

  @Test
  void aFailedQueryFailsTheRace() {
    Runnable refused =
        () -> {
          throw new BenchFailure("refused");
        };
    assertThatThrownBy(() -> Throughput.queriesPerSecond(List.of(refused), 4, Duration.ZERO))
        .hasMessageContaining("refused");
  }
}
