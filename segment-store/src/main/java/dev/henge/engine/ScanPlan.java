package dev.henge.engine;

import dev.henge.aggregator.Aggregator;
import dev.henge.group.KeyLayout;
import java.util.List;

/**
 * A query's grouping bound to its tables. It is immutable, and all scan threads share it.
 *
 * @param rowCount how many rows lie in the query's intervals, at most
 */
record ScanPlan(
    List<Aggregator> aggregators,
    KeyLayout layout,
    TimeBuckets buckets,
    List<DimensionKey> dimensions,
    List<TablePlan> tables,
    long rowCount) {
  /** Whether the aggregator at {@code position} has a value in every row that the query selects. */
  boolean seesEveryRow(int position) {
    return tables.stream()
        .allMatch(table -> table.measures().get(position).matcher().equals(RowMatcher.ALL));
  }
}
