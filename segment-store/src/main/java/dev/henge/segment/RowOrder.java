package dev.henge.segment;

import dev.henge.column.Cells;
import dev.henge.column.NumericColumn;
import dev.henge.column.StringColumn;
import dev.henge.column.Table;
import dev.henge.column.ValueType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Sorts a table's rows by time and then by each dimension, which turns the first dimensions'
 * bitmaps into runs.
 */
final class RowOrder {
  /** A row's place by one criterion, as an unsigned number that is at most {@code most}. */
  private record Key(IntToLongFunction ofRow, long most) {}

  private RowOrder() {}

  static int[] of(Table table, SortedDictionaries dictionaries) {
    List<Key> keys = new ArrayList<>();
    keys.add(ascending(table.times()));
    for (String name : table.dimensions()) {
      if (table.column(name) instanceof StringColumn strings) {
        SortedDictionaries.Ranks ranks = dictionaries.ranks(strings);
        keys.add(
            new Key(row -> ranks.of((int) strings.cells().get(row)), ranks.cells().length - 1));
      } else if (table.column(name) instanceof NumericColumn numbers) {
        keys.add(new Key(row -> numbers.isNull(row) ? 0 : 1, 1));
        keys.add(
            numbers.type() == ValueType.LONG
                ? ascending(numbers.cells())
                : new Key(row -> sortable(numbers.cells().get(row)), -1));
      }
    }
    int[] order = IntStream.range(0, table.rowCount()).toArray();
    sort(order, keys);
    return order;
  }

  private static Key ascending(Cells cells) {
    long least = cells.lowerBound();
    return new Key(row -> cells.get(row) - least, cells.upperBound() - least);
  }

  private static long sortable(long doubleBits) {
    return doubleBits ^ (doubleBits >> 63 | Long.MIN_VALUE);
  }

  /**
   * Sorts on as many leading key bits as fit in a long beside the row, then settles the few ties.
   */
  private static void sort(int[] order, List<Key> keys) {
    int rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(order.length);
    long[] packed = new long[order.length];
    int room = Long.SIZE - 1 - rowBits;
    for (int k = 0; k < keys.size() && room > 0; k++) {
      IntToLongFunction key = keys.get(k).ofRow;
      int bits = Long.SIZE - Long.numberOfLeadingZeros(keys.get(k).most);
      int taken = Math.min(bits, room);
      room -= taken;
      for (int row = 0; taken > 0 && row < packed.length; row++) {
        packed[row] |= key.applyAsLong(row) >>> (bits - taken) << (room + rowBits);
      }
    }
    for (int row = 0; row < packed.length; row++) {
      packed[row] |= row;
    }
    Arrays.sort(packed);
    Arrays.setAll(order, i -> (int) (packed[i] & ((1L << rowBits) - 1)));
    IntToLongFunction[] all = keys.stream().map(Key::ofRow).toArray(IntToLongFunction[]::new);
    IntComparator inFull = (a, b) -> compare(all, a, b);
    for (int from = 0, to = 0; from < order.length; from = to) {
      while (to < order.length && packed[to] >>> rowBits == packed[from] >>> rowBits) {
        to++;
      }
      IntArrays.quickSort(order, from, to, inFull);
    }
  }

  private static int compare(IntToLongFunction[] keys, int a, int b) {
    for (IntToLongFunction key : keys) {
      int order = Long.compareUnsigned(key.applyAsLong(a), key.applyAsLong(b));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(a, b);
  }
}
