package dev.henge.query;

import dev.henge.aggregator.Aggregator;
import dev.henge.filter.Filter;
import dev.henge.filter.ValuePredicate;
import dev.henge.text.TextOrdering;
import dev.henge.time.Granularity;
import dev.henge.time.Interval;
import java.time.Duration;
import java.util.List;

/** A native query. */
public sealed interface Query {
  Scope scope();

  /**
   * The rows that a query is about, and its time buckets.
   *
   * @param intervals sorted and disjoint
   */
  record Scope(
      String datasource,
      List<Interval> intervals,
      Granularity granularity,
      Filter filter,
      Duration timeout) {
    public Scope narrowedBy(Filter other) {
      return new Scope(
          datasource, intervals, granularity, new Filter.And(List.of(filter, other)), timeout);
    }
  }

  /** What is computed for each group. */
  record Measures(List<Aggregator> aggregators, List<PostAggregator> postAggregators) {}

  /** One row per time bucket. */
  record Timeseries(
      Scope scope, Measures measures, boolean isDescending, boolean skipsEmptyBuckets, int limit)
      implements Query {}

  /**
   * For each time bucket, the first {@code threshold} values of a dimension that pass {@code
   * having}.
   */
  record TopN(
      Scope scope,
      Measures measures,
      DimensionSpec dimension,
      Filter having,
      OrderColumn order,
      int threshold)
      implements Query {}

  /** One row per time bucket and combination of dimension values. */
  record GroupBy(
      Scope scope,
      Measures measures,
      List<DimensionSpec> dimensions,
      Filter having,
      List<OrderColumn> order,
      boolean sortsByTimeLast,
      int offset,
      int limit)
      implements Query {}

  /** The values that match, with their row counts, in the given dimensions or else in all. */
  record Search(
      Scope scope,
      List<DimensionSpec> dimensions,
      ValuePredicate predicate,
      TextOrdering order,
      int limit)
      implements Query {}
}
