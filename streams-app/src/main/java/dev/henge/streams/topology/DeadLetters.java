package dev.henge.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.henge.event.RejectedEventException;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A rejected record as it goes to the dead-letter topic: unchanged where it fits, with headers that
 * say why.
 */
final class DeadLetters {
  // Together these stay below Kafka's default limit of 1 MB a record.
  private static final int MAX_VALUE_BYTES = 768 * 1024;
  private static final int MAX_KEY_BYTES = 64 * 1024;
  private static final int MAX_HEADER_BYTES = 64 * 1024;
  private static final int MAX_REASON_BYTES = 4 * 1024;

  private DeadLetters() {}

  static Record<byte[], byte[]> of(
      String datasource,
      Record<byte[], byte[]> record,
      RecordMetadata source,
      RejectedEventException reason) {
    long headerBytes = 0;
    for (Header header : record.headers()) {
      headerBytes += 16 + 3L * header.key().length() + length(header.value());
    }
    boolean keepsHeaders = headerBytes <= MAX_HEADER_BYTES;
    Record<byte[], byte[]> letter =
        new Record<>(
            cut(record.key(), MAX_KEY_BYTES),
            cut(record.value(), MAX_VALUE_BYTES),
            record.timestamp(),
            keepsHeaders ? record.headers() : null);
    letter
        .headers()
        .add(
            "henge.reason",
            cut(String.valueOf(reason.getMessage()).getBytes(UTF_8), MAX_REASON_BYTES))
        .add("henge.datasource", datasource.getBytes(UTF_8))
        .add("henge.topic", source.topic().getBytes(UTF_8))
        .add("henge.partition", Integer.toString(source.partition()).getBytes(UTF_8))
        .add("henge.offset", Long.toString(source.offset()).getBytes(UTF_8));
    if (!keepsHeaders
        || length(record.key()) > MAX_KEY_BYTES
        || length(record.value()) > MAX_VALUE_BYTES) {
      letter.headers().add("henge.truncated", "true".getBytes(UTF_8));
    }
    return letter;
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  private static byte @Nullable [] cut(byte @Nullable [] bytes, int limit) {
    return bytes == null || bytes.length <= limit ? bytes : Arrays.copyOf(bytes, limit);
  }
}
