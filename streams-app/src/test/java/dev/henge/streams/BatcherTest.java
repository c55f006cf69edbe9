package dev.henge.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class BatcherTest {
  private static final TopicPartition PARTITION = new TopicPartition("events", 0);
  private static final Map<TopicPartition, OffsetAndMetadata> NEXT =
      Map.of(PARTITION, new OffsetAndMetadata(7));

  private final Batcher batcher = new Batcher();
  private long nowNanos;

  @Test
  void growsBatchesWhileTheyAreQuickAndStartsAgainAfterASlowPoll() {
    assertThat(offsetsOfBatches(Duration.ZERO)).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
    assertThat(offsetsOfBatches(Duration.ZERO)).containsExactly(0L, 2L, 4L);
    assertThat(offsetsOfBatches(Duration.ZERO)).containsExactly(0L, 4L);
    assertThat(offsetsOfBatches(Duration.ofSeconds(3))).containsExactly(0L);
    assertThat(offsetsOfBatches(Duration.ZERO)).hasSize(6);
  }

  private List<Long> offsetsOfBatches(Duration processing) {
    List<ConsumerRecord<byte[], byte[]>> records =
        LongStream.range(0, 6)
            .mapToObj(offset -> new ConsumerRecord<byte[], byte[]>("events", 0, offset, null, null))
            .toList();
    batcher.beginPoll(nowNanos);
    ConsumerRecords<byte[], byte[]> packed =
        batcher.pack(new ConsumerRecords<>(Map.of(PARTITION, records), NEXT), nowNanos);
    nowNanos += processing.toNanos();
    assertThat(packed.nextOffsets()).isEqualTo(NEXT);
    return packed.records(PARTITION).stream().map(ConsumerRecord::offset).toList();
  }
}
