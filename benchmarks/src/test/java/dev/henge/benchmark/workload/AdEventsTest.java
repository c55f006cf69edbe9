package dev.henge.benchmark.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.henge.cli.demo.AdEvent;
import dev.henge.cli.demo.AdEvents;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AdEventsTest {
  private static final long NOON = Instant.parse("2026-04-24T12:00:00Z").toEpochMilli();

  /** Three minutes at the rate of ten million events in six hours. */
  private static final int COUNT = 10_000_000 / 120;

  private static final List<AdEvent> EVENTS = sample();

  private static List<AdEvent> sample() {
    AdEvents generator = new AdEvents(1);
    return IntStream.range(0, COUNT).mapToObj(i -> generator.nextEvent(NOON, 0)).toList();
  }

  @Test
  void shouldRepeatForOneSeedOnly() {
    assertThat(new AdEvents(7).next(NOON))
        .isEqualTo(new AdEvents(7).next(NOON))
        .isNotEqualTo(new AdEvents(8).next(NOON));
  }

  @Test
  void shouldRollTheFullWorkloadUpToAboutTwoAndAHalfMillionRows() {
    long rows =
        IntStream.range(0, 3)
            .mapToObj(minute -> EVENTS.subList(minute * COUNT / 3, (minute + 1) * COUNT / 3))
            .mapToLong(events -> events.stream().map(AdEvent::placement).distinct().count())
            .sum();
    assertThat(rows * 120).isCloseTo(2_560_000, withinPercentage(2));
  }

  @Test
  void shouldBeLateAndLackACityNowAndThen() {
    assertThat(share(event -> event.timeMillis() < NOON)).isCloseTo(0.01, within(0.002));
    assertThat(share(event -> event.timeMillis() <= NOON - 120_000)).isZero();
    List<AdEvent.Placement> placements =
        EVENTS.stream().map(AdEvent::placement).distinct().toList();
    double withoutCity = placements.stream().filter(placement -> placement.city() == null).count();
    assertThat(withoutCity / placements.size()).isCloseTo(0.02, within(0.005));
  }

  @Test
  void shouldGiveTheTopPlacementItsZipfShare() {
    double weights = IntStream.rangeClosed(1, 2_000_000).mapToDouble(k -> Math.pow(k, -1.15)).sum();
    Map<AdEvent.Placement, Long> counts =
        EVENTS.stream().collect(Collectors.groupingBy(AdEvent::placement, Collectors.counting()));
    assertThat((double) Collections.max(counts.values()) / COUNT)
        .isCloseTo(1 / weights, withinPercentage(3));
  }

  @Test
  void shouldWriteEveryFieldThatTheSpecReads() throws IOException {
    JsonNode spec = AdEvents.spec("ads", "ad-topic").path("spec");
    assertThat(spec.at("/dataSchema/dataSource").asText()).isEqualTo("ads");
    assertThat(spec.at("/ioConfig/topic").asText()).isEqualTo("ad-topic");

    ObjectMapper mapper = new ObjectMapper();
    for (AdEvent event : EVENTS.subList(0, 1_000)) {
      JsonNode json = mapper.readTree(event.toJson());
      assertThat(json.path("ts").asLong()).isEqualTo(event.timeMillis());
      assertThat(json.path("city").textValue()).isEqualTo(event.placement().city());
      assertThat(spec.findValuesAsText("fieldName")).allMatch(json::has);
      assertThat(spec.findValue("dimensions").valueStream().map(JsonNode::asText))
          .allMatch(name -> json.has(name) || name.equals("city"));
    }
  }

  private static double share(Predicate<AdEvent> condition) {
    return (double) EVENTS.stream().filter(condition).count() / COUNT;
  }
}
