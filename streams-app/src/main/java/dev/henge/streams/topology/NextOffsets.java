package dev.henge.streams.topology;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Where a poll has left each partition. Since Kafka 4.0 the poll's result holds that, and Streams
 * commits it. On 3.9, which a host of the plugin may have, only the consumer knows.
 */
public final class NextOffsets {
  private static final boolean ARE_IN_RECORDS =
      Arrays.stream(ConsumerRecords.class.getMethods())
          .anyMatch(method -> method.getName().equals("nextOffsets"));

  private NextOffsets() {}

  /** Call it right after the poll. On 3.9 the offsets have no leader epoch. */
  public static Map<TopicPartition, OffsetAndMetadata> of(
      ConsumerRecords<?, ?> polled, Consumer<?, ?> consumer) {
    if (ARE_IN_RECORDS) {
      return polled.nextOffsets();
    }
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    Set<TopicPartition> paused = consumer.paused();
    for (TopicPartition partition : consumer.assignment()) {
      try {
        if (!paused.contains(partition)) {
          offsets.put(
              partition, new OffsetAndMetadata(consumer.position(partition, Duration.ZERO)));
        }
      } catch (TimeoutException | InvalidOffsetException e) {
        // The consumer has no valid position here, and says why at a later poll. Throwing now
        // would lose the records that this poll has taken from other partitions.
      }
    }
    return offsets;
  }

  /** The result of a poll that has these records and ends at these offsets. */
  @SuppressWarnings("removal")
  public static <K, V> ConsumerRecords<K, V> attach(
      Map<TopicPartition, List<ConsumerRecord<K, V>>> records,
      Map<TopicPartition, OffsetAndMetadata> offsets) {
    return ARE_IN_RECORDS
        ? new ConsumerRecords<>(records, offsets)
        : new ConsumerRecords<>(records);
  }
}
