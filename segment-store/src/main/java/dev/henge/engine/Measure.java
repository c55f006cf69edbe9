package dev.henge.engine;

import static java.util.Objects.requireNonNull;

import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.Fold;
import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.Table;
import dev.henge.column.TimedColumn;
import dev.henge.column.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregator bound to one table.
 *
 * @param input what the accumulator reads; absent for a count
 * @param matcher the rows that take part
 */
record Measure(@Nullable Column input, RowMatcher matcher) {
  private static final Measure NOTHING = new Measure(null, RowMatcher.NONE);

  static Measure bind(Aggregator aggregator, Table table, RowMatchers matchers) {
    RowMatcher filter = matchers.compile(aggregator.filter());
    if (!(aggregator.fold() instanceof Fold.OfField fold)) {
      return new Measure(null, filter);
    }
    Column stored = table.column(fold.field());
    if (stored == null) {
      return NOTHING;
    }
    if (fold instanceof Fold.Sketched sketched) {
      return new Measure(SketchInputs.of(stored, sketched), filter);
    }
    Column plain = requireNonNull(Conversions.plain(table, fold.field()));
    if (fold instanceof Fold.Reduce reduce) {
      NumericColumn numbers = Conversions.toNumbers(plain, reduce.type(), reduce.operation());
      return new Measure(numbers, matchers.all(List.of(filter, RowMatchers.present(numbers))));
    }
    ValueType type = ((Fold.Edge) fold).type();
    NumericColumn times =
        stored instanceof TimedColumn timed
            ? timed.times()
            : new NumericColumn(ValueType.LONG, table.times(), null);
    Column values =
        type == ValueType.STRING
            ? Conversions.toStrings(plain, table.rowCount())
            : Conversions.toNumbers(plain, type, null);
    return new Measure(
        new TimedColumn(times, values), matchers.all(List.of(filter, RowMatchers.present(times))));
  }
}
