package dev.henge.engine;

import static java.util.Objects.requireNonNull;

import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.Fold;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.Table;
import dev.henge.column.TimedColumn;
import dev.henge.column.ValueType;
import dev.henge.expression.Binder;
import dev.henge.expression.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregator bound to one table.
 *
 * @param input what the accumulator reads; absent for a count
 * @param matcher the rows that take part
 * @param weights how many rows each counts as, if not one
 * @param carries for a sum of longs, how many times 2^64 each row holds beyond its cell
 */
record Measure(
    @Nullable Column input, RowMatcher matcher, @Nullable Cells weights, @Nullable Cells carries) {
  private static final Measure NOTHING = new Measure(null, RowMatcher.NONE);

  Measure(@Nullable Column input, RowMatcher matcher, @Nullable Cells weights) {
    this(input, matcher, weights, null);
  }

  private Measure(@Nullable Column input, RowMatcher matcher) {
    this(input, matcher, null);
  }

  static Measure bind(Aggregator aggregator, Table table, Binder binder, RowMatchers matchers) {
    RowMatcher filter = matchers.compile(aggregator.filter());
    if (!(aggregator.fold() instanceof Fold.OfField fold)) {
      return new Measure(null, filter);
    }
    Column stored = binder.column(fold.input());
    if (stored == null && !(fold instanceof Fold.Edge)) {
      return NOTHING;
    }
    if (fold instanceof Fold.Sketched sketched) {
      return new Measure(SketchInputs.of(requireNonNull(stored), sketched), filter);
    }
    Column plain = stored == null ? NumericColumn.NULLS : Binder.plain(stored, fold.input());
    if (fold instanceof Fold.TextExtreme) {
      return new Measure(Conversions.toStrings(plain, table.rowCount()), filter);
    }
    if (!(fold instanceof Fold.Edge edge)) {
      Fold.Reduce reduce = fold instanceof Fold.Mean mean ? mean.sum() : (Fold.Reduce) fold;
      NumericColumn numbers = Conversions.toNumbers(plain, reduce.type(), reduce.operation());
      return new Measure(numbers, matchers.all(List.of(filter, RowMatchers.present(numbers))));
    }
    Column clock =
        stored instanceof TimedColumn timed && edge.timeColumn().equals(Table.TIME)
            ? timed.times()
            : binder.plain(Expression.column(edge.timeColumn()));
    // A table from before the column existed has no say in its first or last value.
    if (clock == null
        || (stored == null
            && fold.input() instanceof Expression.Identifier identifier
            && !binder.isVirtual(identifier))) {
      return NOTHING;
    }
    NumericColumn times = Conversions.toNumbers(clock, ValueType.LONG, null);
    Column values =
        edge.type() == ValueType.STRING
            ? Conversions.toStrings(plain, table.rowCount())
            : Conversions.toNumbers(plain, edge.type(), null);
    return new Measure(
        new TimedColumn(times, values), matchers.all(List.of(filter, RowMatchers.present(times))));
  }
}
