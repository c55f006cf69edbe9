package dev.henge.engine;

import dev.henge.text.Dictionary;
import dev.henge.text.DictionaryBuilder;
import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenHashMap;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Gives each value of a column one id across all tables, so that groups from different tables merge
 * as numbers and only the winners are ever decoded. Each table's translation is made once and kept.
 */
final class SharedDictionaries {
  private record Key(List<String> datasources, String column) {}

  /** The last used comes first. All can be rebuilt, so they give way when the heap runs short. */
  private final Object2ObjectLinkedOpenHashMap<Key, SoftReference<Shared>> columns =
      new Object2ObjectLinkedOpenHashMap<>();

  private final long limitBytes;

  SharedDictionaries(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  synchronized Shared of(List<String> datasources, String column) {
    Key key = new Key(datasources, column);
    SoftReference<Shared> known = columns.getAndMoveToFirst(key);
    Shared shared = known == null ? null : known.get();
    if (shared == null || shared.memoryBytes > limitBytes) {
      shared = new Shared();
      columns.putAndMoveToFirst(key, new SoftReference<>(shared));
    }
    forgetWhatDoesNotFit();
    return shared;
  }

  /** Running queries keep what they already hold. */
  private void forgetWhatDoesNotFit() {
    long room = limitBytes;
    for (Iterator<SoftReference<Shared>> all = columns.values().iterator(); all.hasNext(); ) {
      Shared shared = all.next().get();
      long bytes = shared == null ? Long.MAX_VALUE : shared.memoryBytes;
      if (bytes > room) {
        all.remove();
      } else {
        room -= bytes;
      }
    }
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
