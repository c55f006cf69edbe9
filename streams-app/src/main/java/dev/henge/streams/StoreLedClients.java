package dev.henge.streams;

import dev.henge.streams.topology.InputControl;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives Streams ordinary clients, except that the main consumer obeys the tasks' {@link
 * InputControl}.
 */
record StoreLedClients(InputControl input) implements KafkaClientSupplier {
  private static final Logger LOG = LoggerFactory.getLogger(StoreLedClients.class);

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
    return new StoreLedConsumer(settings, input);
  }

  @Override
  public Admin getAdmin(Map<String, Object> settings) {
    return Admin.create(settings);
  }

  @Override
  public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> settings) {
    return getRestoreConsumer(settings);
  }

  /**
   * Unlike {@code KafkaStreams.pause}, holding a partition here leaves its punctuator running, to
   * send and release seals.
   */
  private static final class StoreLedConsumer extends KafkaConsumer<byte[], byte[]> {
    private final InputControl input;
    private final Set<TopicPartition> heldForThisPoll = new HashSet<>();

    StoreLedConsumer(Map<String, Object> settings, InputControl input) {
      super(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
      this.input = input;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
      Set<TopicPartition> pausedByStreams = paused();
      for (TopicPartition partition : assignment()) {
        Long offset = input.takeSeek(partition.partition());
        if (offset != null) {
          seek(partition, offset);
        }
        if (input.isHeld(partition.partition()) && !pausedByStreams.contains(partition)) {
          heldForThisPoll.add(partition);
        }
      }
      super.pause(heldForThisPoll);
      try {
        return super.poll(timeout);
      } catch (OffsetOutOfRangeException e) {
        e.offsetOutOfRangePartitions()
            .forEach(
                (partition, offset) -> {
                  LOG.warn(
                      "Partition {} no longer has offset {}. Reading goes on from its first record, and the ledger counts the offsets between as expired.",
                      partition,
                      offset);
                  input.reportGap(partition.partition(), offset);
                });
        throw e; // Streams moves to the earliest offset
      } finally {
        heldForThisPoll.retainAll(assignment());
        resume(heldForThisPoll);
        heldForThisPoll.clear();
      }
    }

    /** Streams may pause partitions from inside a poll, and those must stay paused after it. */
    @Override
    public void pause(Collection<TopicPartition> partitions) {
      heldForThisPoll.removeAll(partitions);
      super.pause(partitions);
    }
  }
}
