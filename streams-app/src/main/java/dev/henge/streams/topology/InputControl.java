package dev.henge.streams.topology;

import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** What a datasource's tasks ask of the consumers that feed them. Any thread may use it. */
public final class InputControl {
  private final Map<Integer, Long> seeks = new ConcurrentHashMap<>();
  private final Map<Integer, Queue<Long>> gaps = new ConcurrentHashMap<>();
  private final Set<Integer> held = ConcurrentHashMap.newKeySet();

  /** Returns, once, the offset from which a newly active task needs its partition. */
  public @Nullable Long takeSeek(int partition) {
    return seeks.remove(partition);
  }

  /** Whether a task has so much unpublished that it wants no more records for now. */
  public boolean isHeld(int partition) {
    return held.contains(partition);
  }

  /**
   * Tells a task that the topic no longer has this offset, and that reading goes on from a later
   * one.
   */
  public void reportGap(int partition, long offset) {
    gaps(partition).add(offset);
  }

  /** Where each gap starts that a task has not counted yet. */
  Queue<Long> gaps(int partition) {
    return gaps.computeIfAbsent(partition, key -> new ConcurrentLinkedQueue<>());
  }

  void seek(int partition, long offset) {
    gaps(partition).clear();
    seeks.put(partition, offset);
  }

  void setHeld(int partition, boolean isHeld) {
    if (isHeld) {
      held.add(partition);
    } else {
      held.remove(partition);
    }
  }
}
