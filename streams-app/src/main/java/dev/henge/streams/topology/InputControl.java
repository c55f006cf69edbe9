package dev.henge.streams.topology;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a datasource's tasks ask of the consumers that feed them. Any thread may use it. */
public final class InputControl {
  private final Map<Integer, Long> seeks = new ConcurrentHashMap<>();
  private final Set<Integer> held = ConcurrentHashMap.newKeySet();

  /** Returns, once, the offset from which a newly active task needs its partition. */
  public @Nullable Long takeSeek(int partition) {
    return seeks.remove(partition);
  }

  /** Whether a task has so much unpublished that it wants no more records for now. */
  public boolean isHeld(int partition) {
    return held.contains(partition);
  }

  void seek(int partition, long offset) {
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
