package dev.henge.streams.store;

import java.util.HashMap;
import java.util.Map;

/** The heap that all of a process's open tables may take together. */
public final class RollupMemory {
  private final long budgetBytes;
  private final Map<Object, Long> tables = new HashMap<>();
  private long totalBytes;

  public RollupMemory(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  /**
   * Records a table's size, and returns whether it is among the large ones of a process that is
   * over budget.
   */
  synchronized boolean mustSeal(Object owner, long bytes) {
    release(owner);
    tables.put(owner, bytes);
    totalBytes += bytes;
    return totalBytes > budgetBytes && bytes * tables.size() >= totalBytes;
  }

  synchronized void release(Object owner) {
    Long bytes = tables.remove(owner);
    totalBytes -= bytes == null ? 0 : bytes;
  }
}
