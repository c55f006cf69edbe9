package dev.henge.engine;

import dev.henge.aggregator.Aggregator;
import dev.henge.column.Table;
import dev.henge.filter.FilterParser;
import dev.henge.query.Query;
import dev.henge.time.Interval;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The part of one table that a query reads.
 *
 * @param ranges pairs of a first row and an end row
 * @param spans the times that those rows can have
 */
record Selection(
    Table table, int[] ranges, List<Interval> spans, RowMatcher matcher, List<Measure> measures) {
  /** Returns null if no row can match. */
  static @Nullable Selection of(
      Table table, Query.Scope scope, List<Aggregator> aggregators, QueryBudget budget) {
    List<Interval> spans = table.span().clip(scope.intervals());
    if (spans.isEmpty()) {
      return null;
    }
    RowMatchers matchers = new RowMatchers(table, budget);
    // Bound first, so that a query that misuses a column fails whether or not any row matches.
    List<Measure> measures =
        aggregators.stream().map(aggregator -> Measure.bind(aggregator, table, matchers)).toList();
    RowMatcher matcher = matchers.compile(scope.filter());
    int[] ranges = {0, table.rowCount()};
    if (table.isSortedByTime()) {
      ranges =
          spans.stream()
              .flatMapToLong(span -> LongStream.of(span.start(), span.end()))
              .mapToInt(millis -> table.times().ceiling(millis, 0, table.rowCount()))
              .toArray();
    } else {
      matcher =
          matchers.all(List.of(matchers.compile(FilterParser.during(Table.TIME, spans)), matcher));
    }
    return matcher.equals(RowMatcher.NONE)
        ? null
        : new Selection(table, ranges, spans, matcher, measures);
  }

  long rowCount() {
    return IntStream.range(0, ranges.length / 2)
        .mapToLong(i -> ranges[2 * i + 1] - ranges[2 * i])
        .sum();
  }
}
