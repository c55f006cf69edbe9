package dev.henge.engine;

import dev.henge.column.Table;
import dev.henge.time.Interval;
import java.util.List;

/**
 * The rows that a query runs on.
 *
 * @param tables at least those that overlap the query's intervals
 * @param span the shortest interval around all of the datasource's rows; empty if it has none
 */
public record DataView(List<Table> tables, Interval span) {
  public static final DataView EMPTY = new DataView(List.of(), Interval.EMPTY);

  /** A view of a datasource that consists of these tables. */
  public static DataView of(List<Table> tables) {
    return new DataView(
        tables, tables.stream().map(Table::span).reduce(Interval.EMPTY, Interval::hull));
  }
}
