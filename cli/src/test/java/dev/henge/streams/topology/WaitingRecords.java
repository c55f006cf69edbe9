package dev.henge.streams.topology;

/** Does for a test in another package what a {@link RollupTask} does when a record must wait. */
public final class WaitingRecords {
  private WaitingRecords() {}

  public static void waitAt(InputControl.Partition partition, long offset) {
    partition.setWaiting(offset);
  }
}
