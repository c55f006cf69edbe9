package dev.henge.benchmark.width;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.benchmark.workload.Feed;
import dev.henge.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueriedFeedTest {
  @Test
  void aSeedRepeatsItsEvents() {
    assertThat(new Logs(500, 1).name()).isEqualTo(new Logs(500, 1).name());
    assertThat(lines(new Logs(500, 1))).doesNotContainAnyElementsOf(lines(new Logs(500, 2)));
  }

  @Test
  void logsHaveAHotTenantAndHoldTheSoughtTrace() {
    Logs logs = new Logs(3_000, 1);
    List<String> lines = lines(logs);
    String trace = logs.queries().get(2).nativeBody().at("/filter/value").asText();

    assertThat(lines)
        .filteredOn(line -> line.contains("\"tenant-0\""))
        .hasSizeBetween(1_050, 1_350);
    assertThat(lines).filteredOn(line -> line.contains(trace)).hasSize(3);
  }

  @Test
  void aReportHasAllFiftyDimensionsOfItsSpec() {
    Devices devices = new Devices(1, 1);
    JsonNode report = Json.parse(lines(devices).get(0).getBytes(UTF_8));

    assertThat(devices.spec("", "").at("/spec/dataSchema/dimensionsSpec/dimensions"))
        .hasSize(50)
        .doesNotHaveDuplicates()
        .allMatch(dimension -> report.has(dimension.asText()));
  }

  private static List<String> lines(Feed feed) {
    return feed.messages().map(message -> new String(message.value(), UTF_8)).toList();
  }
}
