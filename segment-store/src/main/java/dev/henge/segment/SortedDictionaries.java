package dev.henge.segment;

import dev.henge.column.StringColumn;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.IdentityHashMap;
import java.util.stream.IntStream;

/**
 * Sorts each string column of a table once, for the row order and for all of the table's segments.
 */
final class SortedDictionaries {
  private final IdentityHashMap<StringColumn, Ranks> sorted = new IdentityHashMap<>();

  /**
   * The order of a column's cells: single values and lists together, compared value by value.
   *
   * @param cells the cell at each rank
   * @param ranks the rank of each cell, offset by the number of lists
   */
  record Ranks(int[] cells, int[] ranks, int listCount) {
    int of(int cell) {
      return ranks[cell + listCount];
    }
  }

  Ranks ranks(StringColumn column) {
    return sorted.computeIfAbsent(column, SortedDictionaries::sort);
  }

  private static Ranks sort(StringColumn column) {
    int listCount = column.lists().size();
    int[] cells = IntStream.range(-listCount, column.dictionary().size()).toArray();
    IntComparator values = column.dictionary().order();
    IntArrays.quickSort(
        cells, listCount == 0 ? values : (a, b) -> compareLists(column, values, a, b));
    int[] ranks = new int[cells.length];
    for (int rank = 0; rank < cells.length; rank++) {
      ranks[cells[rank] + listCount] = rank;
    }
    return new Ranks(cells, ranks, listCount);
  }

  private static int compareLists(StringColumn column, IntComparator values, int a, int b) {
    for (int i = 0; i < Math.min(column.valueCount(a), column.valueCount(b)); i++) {
      int order = values.compare(column.valueId(a, i), column.valueId(b, i));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(column.valueCount(a), column.valueCount(b));
  }
}
