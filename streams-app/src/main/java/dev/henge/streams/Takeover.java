package dev.henge.streams;

import dev.henge.error.HengeException;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.assignment.assignors.StickyTaskAssignor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a datasource's partitions pass from one process to another, while queries wait for them. */
record Takeover(String datasource) implements StateRestoreListener {
  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

  /** An operator's own Kafka settings go before these. */
  static final Map<String, Object> DEFAULTS =
      Map.of(
          // Brokers accept 6 s or more. A session that ends by mistake costs a restore, and no
          // rows.
          StreamsConfig.mainConsumerPrefix(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG),
          7_000,
          // A heartbeat's reply is also how the others learn that a member has gone.
          StreamsConfig.mainConsumerPrefix(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG),
          500,
          // The default assignor takes a changelog's end offset for the size of its state. It would
          // ignore standbys for a datasource's first hour, and after that leave a process that has
          // restarted idle for ten minutes or more.
          StreamsConfig.TASK_ASSIGNOR_CLASS_CONFIG,
          StickyTaskAssignor.class.getName());

  /** A standby starts near the end. */
  @Override
  public void onRestoreStart(TopicPartition changelog, String store, long start, long end) {
    LOG.info(
        "Taking over partition {} of datasource {}, with its changelog from offset {} to {}",
        changelog.partition(),
        HengeException.quote(datasource),
        start,
        end);
  }

  @Override
  public void onBatchRestored(TopicPartition changelog, String store, long end, long records) {}

  @Override
  public void onRestoreEnd(TopicPartition changelog, String store, long records) {
    LOG.info(
        "Restored partition {} of datasource {} from {} records",
        changelog.partition(),
        HengeException.quote(datasource),
        records);
  }
}
