package dev.henge.streams;

import static java.util.Objects.requireNonNull;

import dev.henge.catalog.OffsetRange;
import dev.henge.streams.topology.InputControl;
import dev.henge.streams.topology.NextOffsets;
import dev.henge.streams.topology.RecordBatch;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A consumer that obeys its tasks' {@link InputControl}. Unlike {@code KafkaStreams.pause}, holding
 * a partition here leaves its punctuator running, to send and release seals.
 */
final class StoreLedConsumer extends KafkaConsumer<byte[], byte[]> {
  private static final Logger LOG = LoggerFactory.getLogger(StoreLedConsumer.class);

  private final InputControl input;
  private final TopicWatch watch;
  private final PollBudget budget;
  private final Lull lull;
  private final Set<TopicPartition> heldForThisPoll = new HashSet<>();

  StoreLedConsumer(
      Map<String, Object> settings,
      InputControl input,
      TopicWatch watch,
      PollBudget budget,
      Lull lull) {
    super(settings, watch, budget);
    this.budget = budget;
    this.lull = lull;
    this.input = input;
    this.watch = watch;
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    Set<TopicPartition> pausedByStreams = paused();
    for (TopicPartition partition : assignment()) {
      InputControl.Partition task = input.of(partition.partition());
      task.takeSeek().ifPresent(offset -> seek(partition, offset));
      if (task.isHeld() && !pausedByStreams.contains(partition)) {
        heldForThisPoll.add(partition);
      }
    }
    super.pause(heldForThisPoll);
    budget.renew();
    if (!pausedByStreams.isEmpty()) {
      lull.interrupt(); // a task is being restored
    }
    try {
      return admit(super.poll(assignment().isEmpty() ? timeout : lull.stretch(timeout)));
    } catch (OffsetOutOfRangeException e) {
      if (watch.vouches()) {
        passGaps(e.offsetOutOfRangePartitions());
      }
      return ConsumerRecords.empty();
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

  private ConsumerRecords<byte[], byte[]> admit(ConsumerRecords<byte[], byte[]> fetched) {
    boolean isTrusted = fetched.isEmpty() || watch.vouches();
    for (TopicPartition partition : fetched.partitions()) {
      lull.interrupt();
      List<ConsumerRecord<byte[], byte[]>> records = fetched.records(partition);
      if (isTrusted) {
        input.of(partition.partition()).reportFetched(records.get(records.size() - 1).offset());
      } else {
        seek(partition, records.get(0).offset());
      }
    }
    if (!isTrusted) {
      return ConsumerRecords.empty();
    }
    var nextOffsets = NextOffsets.of(fetched, this);
    nextOffsets.forEach(
        (partition, next) -> input.of(partition.partition()).reportPosition(next.offset()));
    return RecordBatch.pack(fetched, nextOffsets);
  }

  private void passGaps(Map<TopicPartition, Long> missing) {
    beginningOffsets(missing.keySet())
        .forEach(
            (partition, first) -> {
              long wanted = requireNonNull(missing.get(partition));
              if (wanted < first) {
                LOG.warn(
                    "Partition {} has deleted offsets {} to {} unread. The ledger counts them as expired.",
                    partition,
                    wanted,
                    first - 1);
                input.of(partition.partition()).reportGap(new OffsetRange(wanted, first));
              } else {
                LOG.error(
                    "Partition {} has been cut back to before offset {}. Records below that offset count as read.",
                    partition,
                    wanted);
              }
              seek(partition, first);
            });
  }
}
