package dev.henge.benchmark.answer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.benchmark.harness.BenchFailure;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the replies to Druid's native queries. */
public final class NativeReplies {
  private NativeReplies() {}

  public static Answer read(JsonNode query, JsonNode reply) {
    if (!reply.isArray()) {
      throw new BenchFailure("Expected an array of results, but got " + reply);
    }
    // With one bucket, the timestamp is a convention of the API and not part of the answer.
    boolean isBucketed = !query.path("granularity").asText("all").equals("all");
    List<Answer.Row> rows = new ArrayList<>();
    for (JsonNode bucket : reply) {
      for (JsonNode fields : rowsOf(query.path("queryType").asText(), bucket)) {
        Map<String, Object> columns = columnsOf(fields);
        if (isBucketed) {
          columns.put(
              Answer.TIME, OffsetDateTime.parse(bucket.path("timestamp").asText()).toInstant());
        }
        rows.add(Answer.Row.of(columns));
      }
    }
    return new Answer(rows);
  }

  /** Reads a SQL reply, which is an array of objects. */
  public static Answer readObjects(JsonNode reply) {
    return new Answer(
        reply.valueStream().map(NativeReplies::columnsOf).map(Answer.Row::of).toList());
  }

  private static Iterable<JsonNode> rowsOf(String queryType, JsonNode bucket) {
    return switch (queryType) {
      case "scan" -> bucket.path("events");
      // The rest of the reply depends on how each system cuts its segments.
      case "segmentMetadata" ->
          List.of(bucket.at("/aggregators/max_latency_ms"), bucket.at("/aggregators/events"));
      case "timeseries", "timeBoundary", "dataSourceMetadata" -> List.of(bucket.path("result"));
      case "groupBy" -> List.of(bucket.path("event"));
      case "topN", "search" -> bucket.path("result");
      default -> throw new IllegalArgumentException("Unknown query type: " + queryType);
    };
  }

  private static Map<String, Object> columnsOf(JsonNode fields) {
    Map<String, Object> columns = new HashMap<>();
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      JsonNode value = field.getValue();
      if (!value.isNull()) {
        columns.put(field.getKey(), value.isNumber() ? value.numberValue() : value.asText());
      }
    }
    return columns;
  }
}
