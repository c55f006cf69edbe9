package dev.henge.engine;

import static java.util.Objects.requireNonNull;

import dev.henge.aggregator.Aggregator;
import dev.henge.column.Table;
import dev.henge.filter.Filter;
import dev.henge.query.DimensionSpec;
import dev.henge.query.Query;
import dev.henge.time.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs one query's scans: it plans them, shares their rows among threads, and merges the threads'
 * groups.
 */
record Grouper(
    List<Table> tables, Workers workers, SharedDictionaries dictionaries, QueryBudget budget) {
  /** Below this, waking another thread takes longer than the work it would do. */
  private static final int ROWS_WORTH_SHARING = 50_000;

  private record Stretch(TablePlan table, int from, int to) {}

  Groups group(Query.Scope scope, List<DimensionSpec> dimensions, Query.Measures measures) {
    ScanPlan plan = plan(scope, dimensions, measures.aggregators());
    List<Stretch> stretches = new ArrayList<>();
    for (TablePlan table : plan.tables()) {
      int[] ranges = table.selection().ranges();
      for (int i = 0; i < ranges.length; i += 2) {
        for (int from = ranges[i]; from < ranges[i + 1]; from += RowWindow.MAX_ROWS) {
          stretches.add(
              new Stretch(table, from, Math.min(from + RowWindow.MAX_ROWS, ranges[i + 1])));
        }
      }
    }
    Scanner merged = new Scanner(plan, budget);
    @Nullable Scanner[] scanners = new Scanner[workers.count()];
    scanners[0] = merged;
    workers.forEach(
        stretches.size(),
        threadsFor(plan.rowCount()),
        (worker, item) -> {
          budget.checkTime();
          if (scanners[worker] == null) {
            scanners[worker] = new Scanner(plan, budget);
          }
          Stretch stretch = stretches.get(item);
          requireNonNull(scanners[worker]).scan(stretch.table, stretch.from, stretch.to);
        });
    Arrays.stream(scanners).skip(1).filter(Objects::nonNull).forEach(merged::absorb);
    return new Groups(plan, merged, dimensions, measures);
  }

  private ScanPlan plan(
      Query.Scope scope, List<DimensionSpec> dimensions, List<Aggregator> aggregators) {
    @Nullable Selection[] bound = new Selection[tables.size()];
    workers.forEach(
        tables.size(),
        scope.filter().equals(Filter.TRUE)
            ? 1
            : threadsFor(tables.stream().mapToLong(Table::rowCount).sum()),
        (worker, item) -> bound[item] = Selection.of(tables.get(item), scope, aggregators, budget));
    List<Selection> selections = Arrays.stream(bound).filter(Objects::nonNull).toList();
    List<Table> selected = selections.stream().map(Selection::table).toList();

    KeyLayout layout = new KeyLayout();
    TimeBuckets buckets =
        new TimeBuckets(
            scope.granularity(),
            Interval.condense(
                selections.stream().flatMap(selection -> selection.spans().stream()).toList()),
            layout);
    List<DimensionKey> keys = new ArrayList<>();
    for (DimensionSpec dimension : dimensions) {
      budget.checkTime();
      keys.add(
          DimensionKey.of(
              dimension,
              selected,
              layout,
              () -> dictionaries.of(scope.datasource(), dimension.column())));
    }
    return new ScanPlan(
        aggregators,
        layout,
        buckets,
        keys,
        selections.stream().map(selection -> TablePlan.of(selection, buckets, keys)).toList(),
        selections.stream().mapToLong(Selection::rowCount).sum());
  }

  private static int threadsFor(long rowCount) {
    return (int) Math.min(Integer.MAX_VALUE, 1 + rowCount / ROWS_WORTH_SHARING);
  }
}
