package dev.henge.streams;

import dev.henge.streams.topology.RecordBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Packs what a consumer has fetched into {@link RecordBatch}es. Streams cannot commit within one,
 * so they start at a single record, and grow only while a poll's records take little time.
 */
final class Batcher {
  static final int MAX_RECORDS = 500;

  private static final long SLOW_NANOS = Duration.ofSeconds(2).toNanos();

  private int size = 1;
  private int handedOver;
  private long handedOverNanos;

  /** Hears that Streams is back for more. */
  void beginPoll(long nowNanos) {
    if (handedOver > 0 && nowNanos - handedOverNanos > SLOW_NANOS) {
      size = 1;
    } else if (handedOver >= size) {
      size = Math.min(2 * size, MAX_RECORDS);
    }
    handedOver = 0;
  }

  ConsumerRecords<byte[], byte[]> pack(ConsumerRecords<byte[], byte[]> fetched, long nowNanos) {
    handedOver = fetched.count();
    handedOverNanos = nowNanos;
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> packed = new HashMap<>();
    for (TopicPartition partition : fetched.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> records = fetched.records(partition);
      List<ConsumerRecord<byte[], byte[]>> carriers = new ArrayList<>();
      for (int from = 0; from < records.size(); from += size) {
        carriers.add(
            RecordBatch.carrying(records.subList(from, Math.min(from + size, records.size()))));
      }
      packed.put(partition, carriers);
    }
    return new ConsumerRecords<>(packed, fetched.nextOffsets());
  }
}
