package dev.henge.engine;

import dev.henge.column.BitmapIndex;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.DerivedCells;
import dev.henge.column.NumericColumn;
import dev.henge.column.StringColumn;
import dev.henge.column.Table;
import dev.henge.filter.CellRange;
import dev.henge.filter.FilterCompiler;
import dev.henge.filter.ValuePredicate;
import dev.henge.text.Dictionary;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongPredicate;

/** Binds filters to one table, through its bitmaps where it has them. */
final class RowMatchers extends FilterCompiler<RowMatcher> {
  /** Opening one bitmap costs about as much as scanning this many rows. */
  private static final int ROWS_PER_BITMAP = 100;

  private final Table table;
  private final QueryBudget budget;

  RowMatchers(Table table, QueryBudget budget) {
    this.table = table;
    this.budget = budget;
  }

  @Override
  protected RowMatcher all(List<RowMatcher> tests) {
    if (tests.contains(RowMatcher.NONE)) {
      return RowMatcher.NONE;
    }
    List<RowMatcher> parts =
        tests.stream()
            .filter(test -> !test.equals(RowMatcher.ALL))
            .sorted(Comparator.comparing(test -> !(test instanceof RowMatcher.Marked)))
            .toList();
    return parts.size() == 1 ? parts.get(0) : new RowMatcher.All(parts);
  }

  @Override
  protected RowMatcher not(RowMatcher test) {
    return test instanceof RowMatcher.Not negated ? negated.other() : new RowMatcher.Not(test);
  }

  @Override
  protected RowMatcher match(String name, ValuePredicate predicate, boolean nullPasses) {
    budget.checkTime();
    Column column = Conversions.plain(table, name);
    if (column instanceof StringColumn strings) {
      BitSet ids = predicate.matchingIds(strings.dictionary());
      ids.set(Dictionary.NULL_ID, nullPasses);
      return holdingAny(strings, ids);
    }
    if (column instanceof NumericColumn numbers) {
      RowMatcher values = passing(numbers.cells(), predicate.forCells(numbers.type()));
      return nullPasses
          ? any(List.of(not(present(numbers)), values))
          : all(List.of(values, present(numbers)));
    }
    return nullPasses ? RowMatcher.ALL : RowMatcher.NONE;
  }

  /** Matches the rows that are not null. */
  static RowMatcher present(NumericColumn column) {
    Cells nulls = column.nulls();
    return nulls == null ? RowMatcher.ALL : passing(nulls, new CellRange(0, 0));
  }

  private static RowMatcher passing(Cells cells, LongPredicate test) {
    if (test instanceof CellRange range) {
      if (Math.max(range.least(), cells.lowerBound())
          > Math.min(range.most(), cells.upperBound())) {
        return RowMatcher.NONE;
      }
      if (range.least() <= cells.lowerBound() && cells.upperBound() <= range.most()) {
        return RowMatcher.ALL;
      }
    }
    return new RowMatcher.Scanned(cells, test);
  }

  private RowMatcher holdingAny(StringColumn column, BitSet ids) {
    int size = column.dictionary().size();
    int matching = ids.cardinality();
    if (matching == 0 || matching == size) {
      return matching == 0 ? RowMatcher.NONE : RowMatcher.ALL;
    }
    BitmapIndex index = column.index();
    if (index != null) {
      int affordable = 1 + table.rowCount() / ROWS_PER_BITMAP;
      if (!column.hasLists() && size - matching < Math.min(matching, affordable)) {
        ids.flip(0, size);
        return not(marked(index, ids));
      }
      if (matching <= affordable) {
        return marked(index, ids);
      }
    }
    int first = ids.nextSetBit(0);
    if (!column.hasLists() && ids.length() - first == matching) {
      return passing(column.cells(), new CellRange(first, ids.length() - 1));
    }
    int lists = column.lists().size();
    budget.take((long) Long.BYTES * (lists + size));
    long[] matches = new long[lists + size];
    for (int cell = -lists; cell < size; cell++) {
      for (int i = 0; i < column.valueCount(cell); i++) {
        matches[cell + lists] |= ids.get(column.valueId(cell, i)) ? 1 : 0;
      }
    }
    return passing(new DerivedCells.LookedUp(column.cells(), matches, -lists), new CellRange(1, 1));
  }

  private RowMatcher marked(BitmapIndex index, BitSet ids) {
    long[] words = new long[(table.rowCount() + Long.SIZE - 1) / Long.SIZE];
    budget.take((long) Long.BYTES * words.length);
    ids.stream().forEach(id -> index.markRows(id, words));
    return new RowMatcher.Marked(words);
  }
}
