package dev.henge.engine;

import dev.henge.column.Table;
import dev.henge.time.Interval;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows that a query runs on.
 *
 * @param tables at least those that overlap the query's intervals
 * @param span the shortest interval around all of the datasource's rows; empty if it has none
 * @param isStored whether later queries will see the same tables, so that work on them is worth
 *     keeping
 */
public record DataView(List<Table> tables, Interval span, boolean isStored) {
  public static final DataView EMPTY = new DataView(List.of(), Interval.EMPTY, true);

  /** A view of just these tables, such as an intermediate result. */
  public static DataView of(List<Table> tables) {
    return new DataView(
        tables, tables.stream().map(Table::span).reduce(Interval.EMPTY, Interval::hull), false);
  }

  DataView plus(DataView other) {
    return new DataView(
        Stream.concat(tables.stream(), other.tables.stream()).toList(),
        span.hull(other.span),
        isStored && other.isStored);
  }
}
