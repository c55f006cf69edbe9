package dev.henge.rollup;

import dev.henge.text.DictionaryBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Everything that a rollup table holds, sorted by how it changes. Columns take their parts from
 * here, so deltas and memory accounting need to know nothing of column types.
 */
final class Storage {
  /** A value per row, fixed when the row is made. Together they are the row's key. */
  final List<Lane> keys = new ArrayList<>();

  /** A value per row, changed by each event that joins it. */
  final List<Lane> states = new ArrayList<>();

  /** Only ever appended to. */
  final List<Lane> logs = new ArrayList<>();

  final List<DictionaryBuilder> dictionaries = new ArrayList<>();

  /** The sizes of what queries build from the parts, and no delta carries. */
  final List<LongSupplier> indexBytes = new ArrayList<>();

  /** What must hold between the parts once a delta has been applied. */
  final List<BooleanSupplier> invariants = new ArrayList<>();

  Lane newKey() {
    return added(keys, new Lane());
  }

  Lane newState() {
    return added(states, new Lane());
  }

  Lane newLog() {
    return added(logs, new Lane());
  }

  DictionaryBuilder newDictionary() {
    return added(dictionaries, new DictionaryBuilder());
  }

  int rowCount() {
    return keys.get(0).length();
  }

  long memoryBytes() {
    return Stream.of(keys, states, logs).flatMap(List::stream).mapToLong(Lane::memoryBytes).sum()
        + dictionaries.stream().mapToLong(DictionaryBuilder::memoryBytes).sum()
        + indexBytes.stream().mapToLong(LongSupplier::getAsLong).sum();
  }

  private static <T> T added(List<T> list, T part) {
    list.add(part);
    return part;
  }
}
