package dev.henge.streams.topology;

import dev.henge.event.InputRecord;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The record that a task is processing. One is used for all but those that must wait. */
final class StreamRecord implements InputRecord {
  private ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("", 0, 0, null, null);

  StreamRecord set(ConsumerRecord<byte[], byte[]> next) {
    record = next;
    return this;
  }

  @Override
  public byte @Nullable [] value() {
    return record.value();
  }

  @Override
  public byte @Nullable [] key() {
    return record.key();
  }

  @Override
  public String topic() {
    return record.topic();
  }

  @Override
  public int partition() {
    return record.partition();
  }

  @Override
  public long offset() {
    return record.offset();
  }

  @Override
  public long timestampMillis() {
    return Math.max(0, record.timestamp());
  }

  @Override
  public void forEachHeader(BiConsumer<String, byte @Nullable []> action) {
    record.headers().forEach(header -> action.accept(header.key(), header.value()));
  }
}
