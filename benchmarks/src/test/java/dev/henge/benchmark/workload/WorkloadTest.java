package dev.henge.benchmark.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class WorkloadTest {
  private final Workload workload = new Workload(30_000, 1, 1);

  @Test
  void shouldKeepLateEventsInsideItsHours() {
    long startMillis = Workload.START.toEpochMilli();
    assertThat(workload.events().map(event -> event.timeMillis() - startMillis))
        .hasSize(30_000)
        .allMatch(offset -> offset >= 0 && offset < 3_600_000);
  }

  @Test
  void shouldSpreadRowsEvenlyAndNeverSplitOne() {
    Map<List<Object>, Set<Integer>> partitionsByRow =
        workload
            .events()
            .collect(
                Collectors.groupingBy(
                    event -> List.of(Workload.minuteOf(event), event.placement()),
                    Collectors.mapping(Workload::partitionOf, Collectors.toSet())));
    assertThat(partitionsByRow.values()).allMatch(partitions -> partitions.size() == 1);
    assertThat(workload.events().mapToInt(Workload::partitionOf).average().orElseThrow())
        .isCloseTo(0.5, within(0.05));
  }
}
