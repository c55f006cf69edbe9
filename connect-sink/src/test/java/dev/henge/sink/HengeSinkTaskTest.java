package dev.henge.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The offsets that Connect commits never pass an incomplete seal. No seal completes here. */
class HengeSinkTaskTest {
  private static final TopicPartition FIRST = new TopicPartition("henge-sealed", 0);
  private static final TopicPartition SECOND = new TopicPartition("henge-sealed", 1);

  private final HengeSinkTask task = new HengeSinkTask();

  @AfterEach
  void stop() {
    task.stop();
  }

  @Test
  void commitsEachPartitionUpToItsIncompleteSeal() throws Exception {
    List<SentSeal.Piece> pieces = SentSeal.large(0).newAttempt();

    task.put(
        List.of(
            record(FIRST, 40, pieces.get(0)),
            record(FIRST, 41, pieces.get(1)),
            record(SECOND, 7, pieces.get(2))));

    assertThat(task.preCommit(Map.of(FIRST, at(42), SECOND, at(8))))
        .isEqualTo(Map.of(FIRST, at(40), SECOND, at(8)));
  }

  @Test
  void revokedPartitionIsForgottenAndMayBeReadAgainFromEarlier() throws Exception {
    SentSeal.Piece manifest = SentSeal.large(0).newAttempt().get(0);
    task.put(List.of(record(FIRST, 40, manifest)));

    task.close(List.of(FIRST));
    assertThat(task.preCommit(Map.of(FIRST, at(41)))).isEmpty();

    task.put(List.of(record(FIRST, 30, manifest)));
    assertThat(task.preCommit(Map.of(FIRST, at(31)))).isEqualTo(Map.of(FIRST, at(30)));
  }

  private static OffsetAndMetadata at(long offset) {
    return new OffsetAndMetadata(offset);
  }

  private static SinkRecord record(TopicPartition partition, long offset, SentSeal.Piece piece) {
    return new SinkRecord(
        partition.topic(), partition.partition(), null, piece.key(), null, piece.value(), offset);
  }
}
