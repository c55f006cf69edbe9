package dev.henge.engine;

import dev.henge.settings.Setting;
import dev.henge.time.Interval;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Groupings' results over single segments, within a size, least recently used out first. A
 * segment's file never changes and its name is never used again, so no entry goes stale.
 * Thread-safe.
 */
public final class ResultCache {
  public static final Setting<Long> MAX_BYTES =
      new Setting<>(
          "query.cache.max.bytes",
          "",
          "The most heap that cached results of segments may take; 0 turns the cache off. Without it, a sixteenth of the heap.",
          field ->
              field.isPresent()
                  ? field.wholeNumber(0, Long.MAX_VALUE)
                  : Runtime.getRuntime().maxMemory() / 16);

  /** What an entry's key and links take. */
  private static final int ENTRY_BYTES = 320;

  /**
   * When a result is so much quicker to merge than its rows are to scan that it is worth keeping.
   *
   * @param leastRows of a segment, or of the cube that stands in for it
   * @param quiet how long live rows must have gone unchanged to count as a segment
   */
  record Worth(int leastRows, int rowsPerGroup, int rowsPerByte, Duration quiet) {
    static final Worth USUAL = new Worth(16_384, 32, 1, Duration.ofSeconds(5));
  }

  /** Hits and misses count segments. */
  public record Counts(long hits, long misses, long evictions, long bytes) {}

  /** {@code spans} are the parts of the query's intervals in which the segment has rows. */
  record Key(String grouping, String file, List<Interval> spans) {}

  /** That a grouping has been asked for, and how many rows it has lately taken to pay. */
  static final class Sighting {
    volatile long leastRows;
  }

  /** A value, and the heap that it takes. */
  record Entry(Object value, long bytes) {}

  final Worth worth;
  final long maxBytes;
  private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private long bytes;
  private long evictions;

  public ResultCache(long maxBytes) {
    this(maxBytes, Worth.USUAL);
  }

  ResultCache(long maxBytes, Worth worth) {
    this.maxBytes = maxBytes;
    this.worth = worth;
  }

  public synchronized Counts counts() {
    return new Counts(hits.sum(), misses.sum(), evictions, bytes);
  }

  void count(int found, int missed) {
    hits.add(found);
    misses.add(missed);
  }

  /** A grouping's digest leads to a {@link Sighting}, and a {@link Key} to a {@link Partial}. */
  synchronized @Nullable Entry get(Object key) {
    return entries.get(key);
  }

  /** Returns what the entry takes. */
  synchronized long put(Object key, Object value, long valueBytes) {
    Entry entry = new Entry(value, ENTRY_BYTES + valueBytes);
    Entry replaced = entries.put(key, entry);
    bytes += entry.bytes - (replaced == null ? 0 : replaced.bytes);
    for (Iterator<Entry> oldest = entries.values().iterator(); bytes > maxBytes; evictions++) {
      bytes -= oldest.next().bytes;
      oldest.remove();
    }
    return entry.bytes;
  }
}
