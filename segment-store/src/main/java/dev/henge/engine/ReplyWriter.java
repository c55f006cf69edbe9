package dev.henge.engine;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.henge.json.Json;
import dev.henge.query.Query;
import dev.henge.time.Granularity;
import dev.henge.time.Interval;
import dev.henge.time.Timestamps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a reply in Druid's JSON, in memory, so that a failure can never look like a short result.
 */
final class ReplyWriter {
  private static final int CHECK_EVERY_ROWS = 4096;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final QueryBudget budget;
  private final Query.Scope scope;
  private final List<Interval> covered;
  final JsonGenerator json;
  private int rows;
  private int accountedBytes;

  ReplyWriter(Query.Scope scope, DataView data, QueryBudget budget) throws IOException {
    this.scope = scope;
    this.budget = budget;
    covered = data.span().clip(scope.intervals());
    json = Json.MAPPER.createGenerator(bytes);
    json.writeStartArray();
  }

  /**
   * The start of every bucket between the datasource's first and last row that the query covers.
   */
  long[] coveredBuckets() {
    return TimeBuckets.list(scope.granularity(), covered);
  }

  /**
   * Opens an object with a bucket's time. The single bucket of {@code all} starts with the data.
   */
  void startBucket(long bucketStart) throws IOException {
    json.writeStartObject();
    writeTime(bucketStart, covered.isEmpty() ? scope.intervals() : covered);
  }

  /** Opens a groupBy row, whose single bucket for {@code all} starts with the query. */
  void startRow(long bucketStart) throws IOException {
    json.writeStartObject();
    json.writeStringField("version", "v1");
    writeTime(bucketStart, scope.intervals());
  }

  void writeOutputs(Groups groups, int group) throws IOException {
    json.writeStartObject();
    for (Map.Entry<String, Values> output : groups.outputs().entrySet()) {
      json.writeFieldName(output.getKey());
      writeValue(output.getValue().get(group));
    }
    json.writeEndObject();
    if (++rows % CHECK_EVERY_ROWS == 0 || bytes.size() > 2 * accountedBytes + (1 << 20)) {
      budget.checkTime();
      budget.take(
          3L * (bytes.size() - accountedBytes)); // the buffer doubles, and is copied at the end
      accountedBytes = bytes.size();
    }
  }

  byte[] finish() throws IOException {
    json.writeEndArray();
    json.close();
    return bytes.toByteArray();
  }

  private void writeTime(long bucketStart, List<Interval> forAll) throws IOException {
    long millis =
        scope.granularity() instanceof Granularity.All ? forAll.get(0).start() : bucketStart;
    json.writeStringField("timestamp", Timestamps.format(millis, scope.granularity().zone()));
  }

  private void writeValue(@Nullable Object value) throws IOException {
    if (value instanceof Long number) {
      json.writeNumber(number);
    } else if (value instanceof Double number) {
      json.writeNumber(number);
    } else if (value instanceof String text) {
      json.writeString(text);
    } else {
      json.writeObject(value);
    }
  }
}
