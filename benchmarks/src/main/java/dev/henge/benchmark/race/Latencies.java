package dev.henge.benchmark.race;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.OptionalDouble;

/** Times that many threads add to. */
public final class Latencies {
  private final LongArrayList nanos = new LongArrayList();

  public synchronized void add(long elapsedNanos) {
    nanos.add(elapsedNanos);
  }

  public synchronized int count() {
    return nanos.size();
  }

  /** The least time that this percentage of all are within, or nothing if there are none. */
  public synchronized OptionalDouble percentileMillis(int percent) {
    long rank = Math.max(1, (nanos.size() * (long) percent + 99) / 100);
    return nanos.longStream().sorted().skip(rank - 1).mapToDouble(time -> time / 1e6).findFirst();
  }
}
