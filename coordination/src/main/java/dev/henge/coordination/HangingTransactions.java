package dev.henge.coordination;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.henge.error.HengeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.Topic;
import org.jspecify.annotations.Nullable;

/**
 * Finds transactions of Henge's that are over, and that a partition still holds open. A broker
 * skips the last marker for a partition that has no leader at that moment. No timeout ends such a
 * transaction, and no reader of committed records gets past it.
 */
public record HangingTransactions(Installation installation, Admin admin) {
  /** A transaction that is younger is not worth asking its coordinator about. */
  private static final Duration SUSPECT_AGE = Duration.ofSeconds(5);

  private static final Duration PARTITION_PATIENCE = Duration.ofSeconds(5);

  /** A transaction as one partition knows it. */
  public record Open(
      TopicPartition partition,
      long startOffset,
      long producerId,
      int producerEpoch,
      int coordinatorEpoch) {}

  public List<Open> find() {
    List<Open> suspects = openOn(partitions());
    if (suspects.isEmpty()) {
      return suspects;
    }
    Map<Long, TransactionDescription> current = describeOurs(suspects);
    List<Open> disowned =
        suspects.stream().filter(open -> isDisowned(open, current.get(open.producerId))).toList();
    // One that has ended since the first look is disowned too.
    return openOn(disowned.stream().map(Open::partition).collect(toSet())).stream()
        .filter(disowned::contains)
        .toList();
  }

  /** Needs Alter on the cluster, where Kafka has ACLs. */
  public void abort(Open open) {
    AbortTransactionSpec transaction =
        new AbortTransactionSpec(
            open.partition, open.producerId, (short) open.producerEpoch, open.coordinatorEpoch);
    KafkaCalls.await(admin.abortTransaction(transaction).all(), "aborting it");
  }

  /**
   * Only a past epoch is safe to abort: no later transaction can be taken for the one that hangs.
   */
  private static boolean isDisowned(Open open, @Nullable TransactionDescription current) {
    return current != null
        && current.producerEpoch() > open.producerEpoch
        && !current.topicPartitions().contains(open.partition);
  }

  /** Kafka lists the groups' offsets only if Henge may see them. */
  private Set<TopicPartition> partitions() {
    List<String> topics =
        KafkaCalls.await(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names(),
                "listing the topics")
            .stream()
            .filter(
                topic -> installation.owns(topic) || topic.equals(Topic.GROUP_METADATA_TOPIC_NAME))
            .toList();
    return admin.describeTopics(topics).topicNameValues().values().stream()
        .flatMap(topic -> ifAnswered(topic).stream())
        .flatMap(HangingTransactions::ledPartitions)
        .collect(toSet());
  }

  private static Stream<TopicPartition> ledPartitions(TopicDescription topic) {
    return topic.partitions().stream()
        .filter(partition -> partition.leader() != null)
        .map(partition -> new TopicPartition(topic.name(), partition.partition()));
  }

  private List<Open> openOn(Collection<TopicPartition> partitions) {
    long suspectBefore = System.currentTimeMillis() - SUSPECT_AGE.toMillis();
    DescribeProducersResult answers =
        admin.describeProducers(
            partitions,
            new DescribeProducersOptions().timeoutMs((int) PARTITION_PATIENCE.toMillis()));
    List<Open> open = new ArrayList<>();
    for (TopicPartition partition : partitions) {
      for (ProducerState producer :
          ifAnswered(answers.partitionResult(partition))
              .map(DescribeProducersResult.PartitionProducerState::activeProducers)
              .orElse(List.of())) {
        if (producer.currentTransactionStartOffset().isPresent()
            && producer.lastTimestamp() < suspectBefore) {
          open.add(
              new Open(
                  partition,
                  producer.currentTransactionStartOffset().getAsLong(),
                  producer.producerId(),
                  producer.producerEpoch(),
                  Math.max(0, producer.coordinatorEpoch().orElse(0))));
        }
      }
    }
    return open;
  }

  /** By producer id. Other programs' transactions are theirs to judge, the plugin's host's too. */
  private Map<Long, TransactionDescription> describeOurs(List<Open> suspects) {
    ListTransactionsOptions ofSuspects =
        new ListTransactionsOptions()
            .filterProducerIds(suspects.stream().map(Open::producerId).collect(toSet()));
    List<String> ids =
        KafkaCalls.await(admin.listTransactions(ofSuspects).all(), "listing transactions").stream()
            .map(TransactionListing::transactionalId)
            .filter(installation::ownsTransaction)
            .toList();
    return KafkaCalls.await(admin.describeTransactions(ids).all(), "describing transactions")
        .values()
        .stream()
        .collect(toMap(TransactionDescription::producerId, description -> description));
  }

  /** A topic that is being deleted, or a broker that is down, must not hide the others. */
  private static <T> Optional<T> ifAnswered(Future<T> question) {
    try {
      return Optional.of(KafkaCalls.await(question, "looking for open transactions"));
    } catch (HengeException e) {
      return Optional.empty();
    }
  }
}
