package dev.henge.engine;

import dev.henge.column.Table;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.filter.Filter;
import dev.henge.metadata.SegmentReports;
import dev.henge.query.Query;
import dev.henge.query.Source;
import dev.henge.time.Interval;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One execution of a query, with its subqueries. */
record QueryRun(
    DataSources sources,
    Workers workers,
    SharedDictionaries dictionaries,
    ResultCache cache,
    QueryBudget budget) {
  void reply(Query query, OutputStream out) throws IOException {
    if (query instanceof Query.SegmentMetadata metadata) {
      out.write(describe(metadata));
      return;
    }
    Query.Scope scope = query.scope();
    GroupedQueries grouped = grouped(query);
    Frame result = result(query, grouped, true);
    ReplyWriter reply = new ReplyWriter(scope.granularity().zone(), budget, out);
    if (query instanceof Query.GroupBy groupBy) {
      reply.writeGroups(result, groupBy);
    } else if (query instanceof Query.Scan scan) {
      reply.writeScan(result, scan);
    } else if (query instanceof Query.TopN || query instanceof Query.Search) {
      reply.writeLists(result, grouped.listedTimes(scope, result));
    } else {
      reply.writeResults(result, true);
      if (query instanceof Query.Timeseries timeseries && timeseries.hasGrandTotal()) {
        reply.writeResults(grouped.grandTotal(timeseries, result), false);
      }
    }
    reply.finish();
  }

  /** Each row is decoded when it is read, which must be before the budget is closed. */
  Rows rows(Query query, boolean needsOrder) {
    Frame result = result(query, grouped(query), needsOrder);
    List<String> names = new ArrayList<>(result.outputs().keySet());
    List<Values> columns = new ArrayList<>(result.outputs().values());
    if (!(query instanceof Query.Scan)) {
      names.add(0, Table.TIME);
      columns.add(0, Values.of(result::time));
    }
    return new Rows(
        names,
        new AbstractList<>() {
          @Override
          public int size() {
            return result.size();
          }

          @Override
          public @Nullable Object[] get(int row) {
            @Nullable Object[] values = new Object[columns.size()];
            for (int column = 0; column < values.length; column++) {
              values[column] = columns.get(column).shown(row);
            }
            return values;
          }
        });
  }

  Table table(Query query, LongConsumer spend) {
    GroupedQueries grouped = grouped(query);
    Frame rows =
        query instanceof Query.Scan scan
            ? new RowScans(grouped.grouper(), scan, true).run()
            : result(query, grouped, false);
    return rows.toTable(spend);
  }

  List<Reads> explain(Query query) {
    Query.Scope scope = query.scope();
    if (scope.source() instanceof Source.Nested nested) {
      return explain(nested.query());
    }
    DataView data = view(scope.worded(null));
    Grouping grouping = Grouping.of(query);
    return grouping == null
        ? Reads.of(data.tables(), table -> null)
        : grouper(data).explain(grouping);
  }

  byte[] partial(Grouping grouping, DataView data) {
    byte[] bytes = PartialFormat.write(grouper(data).partial(grouping));
    budget.spend(bytes.length);
    return bytes;
  }

  private byte[] describe(Query.SegmentMetadata query) {
    Source.Named source = (Source.Named) query.scope().source();
    List<Table> tables = new ArrayList<>();
    for (String name : source.names()) {
      List<Interval> intervals = query.isOfLastWeek() ? lastWeek(name) : query.scope().intervals();
      sources.view(name, DataSources.Slice.of(intervals), budget.deadline()).tables().stream()
          .filter(table -> intervals.stream().anyMatch(table.span()::overlaps))
          .forEach(tables::add);
    }
    if (!query.merges()) {
      // A column's report is held as objects, and then as text in a buffer that doubles.
      budget.spend(512L * tables.stream().mapToLong(table -> table.columns().size() + 1).sum());
    }
    return new SegmentReports(query, budget::checkTime).reply(tables);
  }

  private List<Interval> lastWeek(String datasource) {
    long end =
        sources.view(datasource, DataSources.Slice.of(List.of()), budget.deadline()).span().end();
    return List.of(new Interval(end - Duration.ofDays(7).toMillis(), end));
  }

  private static Frame result(Query query, GroupedQueries grouped, boolean needsOrder) {
    if (query instanceof Query.SegmentMetadata) {
      throw new HengeException(
          ErrorCode.INVALID_INPUT,
          "A segmentMetadata query has no rows, so it cannot be a subquery.");
    }
    if (query instanceof Query.Timeseries timeseries) {
      return grouped.timeseries(timeseries);
    }
    if (query instanceof Query.TopN topN) {
      return grouped.topN(topN);
    }
    if (query instanceof Query.GroupBy groupBy) {
      return grouped.groupBy(groupBy, needsOrder);
    }
    if (query instanceof Query.Search search) {
      return grouped.search(search);
    }
    return query instanceof Query.Scan scan
        ? new RowScans(grouped.grouper(), scan, false).run()
        : grouped.timeBoundary((Query.TimeBoundary) query);
  }

  private GroupedQueries grouped(Query query) {
    Query.Scope scope = query.scope();
    boolean needsOnlySpan =
        query instanceof Query.TimeBoundary
            && scope.filter().equals(Filter.TRUE)
            && scope.intervals().equals(List.of(Interval.ETERNITY));
    return new GroupedQueries(
        grouper(view(needsOnlySpan ? scope.asOneBucket(Interval.EMPTY) : scope)));
  }

  private Grouper grouper(DataView data) {
    return new Grouper(data, workers, dictionaries, cache, budget);
  }

  private DataView view(Query.Scope scope) {
    if (scope.source() instanceof Source.Named named) {
      return named.names().stream()
          .map(
              name ->
                  sources.view(name, DataSources.Slice.of(scope), budget.deadline()).typed(budget))
          .reduce(DataView::plus)
          .orElse(DataView.EMPTY);
    }
    if (scope.source() instanceof Source.Nested nested) {
      return DataView.of(List.of(table(nested.query(), budget::spend)));
    }
    Source.Inline inline = (Source.Inline) scope.source();
    Frame rows = Frame.ofRows(inline.columns(), inline.rows().apply(budget::spend));
    return DataView.of(List.of(rows.toTable(budget::spend)));
  }
}
