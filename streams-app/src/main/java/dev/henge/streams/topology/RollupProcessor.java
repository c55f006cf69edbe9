package dev.henge.streams.topology;

import static java.util.Objects.requireNonNull;

import dev.henge.event.RejectedEventException;
import dev.henge.streams.store.ClosedSeal;
import dev.henge.streams.store.CommitHooks;
import dev.henge.streams.store.RollupStore;
import java.time.Duration;
import java.util.Collection;
import java.util.Queue;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one partition's records to its store, and forwards what comes out: seals, and dead letters.
 */
final class RollupProcessor implements Processor<byte[], byte[], byte[], byte[]> {
  private static final Duration TICK = Duration.ofMillis(100);

  /** With this many seals unpublished, the partition is not read until the sink catches up. */
  private static final int MAX_UNPUBLISHED = 8;

  private final String datasource;
  private final CommitHooks hooks;
  private final InputControl input;
  private @Nullable Task task;

  /** What exists only while the task is active. */
  private record Task(
      ProcessorContext<byte[], byte[]> context,
      int partition,
      RollupStore store,
      CommitHooks.Hook hook,
      SealSender sender,
      Queue<Long> gaps) {}

  RollupProcessor(String datasource, CommitHooks hooks, InputControl input) {
    this.datasource = datasource;
    this.hooks = hooks;
    this.input = input;
  }

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    RollupStore store = context.getStateStore(RollupStore.NAME);
    Task started =
        new Task(
            context,
            context.taskId().partition(),
            store,
            hooks.attach(context, store::logDelta),
            new SealSender(context, store.stream()),
            input.gaps(context.taskId().partition()));
    task = started;
    // The store outranks the consumer group, whose offsets can expire or be ahead of a lost
    // changelog.
    input.seek(started.partition, store.activate());
    context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, nowMillis -> tick(started, nowMillis));
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Task active = requireNonNull(task);
    RecordMetadata source = active.context.recordMetadata().orElseThrow();
    // Records from before a gap may still be buffered, so it is counted by the first one after it.
    for (Long gap = active.gaps.peek();
        gap != null && gap <= source.offset();
        gap = active.gaps.peek()) {
      active.store.expire(
          active.gaps.remove(), source.offset(), active.context.currentSystemTimeMs());
    }
    try {
      active.store.add(source.offset(), record.value(), active.context.currentSystemTimeMs());
    } catch (RejectedEventException e) {
      active.context.forward(
          DeadLetters.of(datasource, record, source, e), RollupTopology.DEAD_LETTERS);
    }
    active.hook.arm();
  }

  private void tick(Task active, long nowMillis) {
    Collection<ClosedSeal> unpublished = active.store.maintain(nowMillis);
    active.sender.send(unpublished, nowMillis);
    input.setHeld(active.partition, unpublished.size() >= MAX_UNPUBLISHED);
  }

  @Override
  public void close() {
    if (task != null && task.store.isOpen()) {
      task.store.deactivate();
      input.setHeld(task.partition, false);
    }
    task = null;
  }
}
