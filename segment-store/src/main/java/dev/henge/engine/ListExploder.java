package dev.henge.engine;

import dev.henge.column.Batch;
import java.util.List;
import java.util.function.Consumer;

/**
 * Repeats each row once for every combination of its multi-value dimensions' values, a batch at a
 * time.
 */
final class ListExploder {
  private final Batch exploded = new Batch();
  private final int[] cells;
  private final int[] positions;

  ListExploder(int dimensionCount) {
    cells = new int[dimensionCount];
    positions = new int[dimensionCount];
  }

  /**
   * Gives {@code next} batches of repeated rows, with the lists' part of each key in {@code keys}.
   */
  void explode(Batch batch, List<StringKey.Encoder> lists, long[][] keys, Consumer<Batch> next) {
    int count = 0;
    for (int i = 0; i < batch.count(); i++) {
      int row = batch.row(i);
      for (int d = 0; d < lists.size(); d++) {
        cells[d] = (int) lists.get(d).column.cells().get(row);
      }
      do {
        for (long[] words : keys) {
          words[count] = 0;
        }
        for (int d = 0; d < lists.size(); d++) {
          lists.get(d).addValue(keys, count, cells[d], positions[d]);
        }
        exploded.rows()[count++] = row;
        if (count == Batch.CAPACITY) {
          next.accept(exploded.setListed(count));
          count = 0;
        }
      } while (advance(lists));
    }
    next.accept(exploded.setListed(count));
  }

  /** Steps like an odometer, and returns false once it is back at zero. */
  private boolean advance(List<StringKey.Encoder> lists) {
    for (int d = 0; d < lists.size(); d++) {
      if (++positions[d] < lists.get(d).column.valueCount(cells[d])) {
        return true;
      }
      positions[d] = 0;
    }
    return false;
  }
}
