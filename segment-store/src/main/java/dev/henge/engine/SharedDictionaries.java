package dev.henge.engine;

import dev.henge.text.Dictionary;
import dev.henge.text.DictionaryBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives each value of a column one id across all tables, so that groups from different tables merge
 * as numbers and only the winners are ever decoded. Each table's translation is made once and kept.
 */
final class SharedDictionaries {
  private record Key(List<String> datasources, String column) {}

  private final Map<Key, Shared> columns = new ConcurrentHashMap<>();
  private final long limitBytes;

  SharedDictionaries(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  Shared of(List<String> datasources, String column) {
    // Everything here can be rebuilt, and running queries keep what they already hold.
    if (columns.values().stream().mapToLong(shared -> shared.memoryBytes).sum() > limitBytes) {
      columns.clear();
    }
    return columns.computeIfAbsent(new Key(datasources, column), key -> new Shared());
  }

  /** The ids of one column. They only ever grow. */
  static final class Shared {
    private final DictionaryBuilder values = new DictionaryBuilder();
    private final Map<Object, int[]> translations = new WeakHashMap<>();
    private volatile long memoryBytes;
    private long translatedIds;
    private int changesUntilRecount;

    /** Returns the shared id of each of a table's own ids. */
    synchronized int[] translate(Dictionary own) {
      int[] known = translations.getOrDefault(own.lineage(), new int[] {Dictionary.NULL_ID});
      if (known.length >= own.size()) {
        return known;
      }
      int[] extended = Arrays.copyOf(known, own.size());
      values.internAll(own, known.length, extended);
      translations.put(own.lineage(), extended);
      translatedIds += extended.length - known.length;
      // Translations vanish unannounced, and there are too many to add up for each new one.
      if (--changesUntilRecount < 0) {
        translatedIds = translations.values().stream().mapToLong(ids -> ids.length).sum();
        changesUntilRecount = translations.size() / 8;
      }
      memoryBytes = values.memoryBytes() + Integer.BYTES * translatedIds;
      return extended;
    }

    synchronized Dictionary snapshot() {
      return values.snapshot();
    }
  }
}
