package dev.henge.engine;

import static java.util.Objects.requireNonNull;

import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.Fold;
import dev.henge.column.ValueType;
import dev.henge.filter.Filter;
import dev.henge.query.DimensionSpec;
import dev.henge.query.OrderColumn;
import dev.henge.query.Query;
import dev.henge.text.TextOrdering;
import dev.henge.time.Granularities;
import dev.henge.time.Granularity;
import dev.henge.time.Interval;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs each type of native query as one or more groupings, and shapes its reply as Druid does. */
record NativeQueries(Grouper grouper, ReplyWriter reply) {
  private static final Query.Measures ROW_COUNT =
      new Query.Measures(
          List.of(new Aggregator("count", new Fold.Count(), Filter.TRUE)), List.of());

  void timeseries(Query.Timeseries query) throws IOException {
    Query.Scope scope = query.scope();
    Groups groups = grouper.group(scope, List.of(), query.measures());
    Long2IntOpenHashMap byBucket = new Long2IntOpenHashMap();
    byBucket.defaultReturnValue(groups.emptyGroup());
    IntStream.range(0, groups.size())
        .forEach(group -> byBucket.put(groups.bucketStart(group), group));
    long[] buckets;
    if (query.skipsEmptyBuckets() || scope.granularity().equals(Granularities.NONE)) {
      buckets = byBucket.keySet().longStream().sorted().toArray();
    } else {
      buckets =
          isOneBucket(scope) ? new long[] {Interval.ETERNITY.start()} : reply.coveredBuckets();
    }
    for (int i = 0; i < Math.min(buckets.length, query.limit()); i++) {
      long bucket = buckets[query.isDescending() ? buckets.length - 1 - i : i];
      reply.startBucket(bucket);
      reply.json.writeFieldName("result");
      reply.writeOutputs(groups, byBucket.get(bucket));
      reply.json.writeEndObject();
    }
  }

  void topN(Query.TopN query) throws IOException {
    Groups groups = grouper.group(query.scope(), List.of(query.dimension()), query.measures());
    List<IntComparator> order = new ArrayList<>(List.of(groups.by(query.order())));
    boolean isByDimension = query.order().name().equals(query.dimension().outputName());
    if (isByDimension == query.order().isDescending()) {
      // Inverting leaves nulls in their place: first among dimension values, last among measures.
      Values ranked = groups.output(query.order().name());
      IntComparator nullsLast =
          (a, b) -> Boolean.compare(ranked.get(a) == null, ranked.get(b) == null);
      order.add(0, isByDimension ? nullsLast.reversed() : nullsLast);
    }
    order.addAll(groups.byDimensions());
    Map<Long, int[]> byBucket = byBucket(groups, groups.matching(query.having()));
    for (long bucket : listedBuckets(query.scope(), byBucket.keySet())) {
      reply.startBucket(bucket);
      reply.json.writeArrayFieldStart("result");
      for (int group :
          Ranking.first(query.threshold(), byBucket.getOrDefault(bucket, new int[0]), order)) {
        reply.writeOutputs(groups, group);
      }
      reply.json.writeEndArray();
      reply.json.writeEndObject();
    }
  }

  void groupBy(Query.GroupBy query) throws IOException {
    Groups groups = grouper.group(query.scope(), query.dimensions(), query.measures());
    if (groups.size() == 0 && query.dimensions().isEmpty() && isOneBucket(query.scope())) {
      // As in SQL, an aggregate of no rows is still a row.
      if (query.offset() == 0
          && new GroupFilters(groups).compile(query.having()).test(groups.emptyGroup())) {
        writeRow(Interval.ETERNITY.start(), groups, groups.emptyGroup());
      }
      return;
    }
    List<IntComparator> order = new ArrayList<>();
    query.order().forEach(column -> order.add(groups.by(column)));
    order.addAll(groups.byDimensions());
    if (!isOneBucket(query.scope())) {
      order.add(query.sortsByTimeLast() ? order.size() : 0, groups.byTime());
    }
    int[] first =
        Ranking.first(
            (long) query.offset() + query.limit(), groups.matching(query.having()), order);
    for (int i = query.offset(); i < first.length; i++) {
      writeRow(groups.bucketStart(first[i]), groups, first[i]);
    }
  }

  void search(Query.Search query) throws IOException {
    record Hit(String dimension, String value, long count) {}
    List<DimensionSpec> dimensions =
        !query.dimensions().isEmpty()
            ? query.dimensions()
            : grouper.tables().stream()
                .flatMap(table -> table.dimensions().stream())
                .distinct()
                .map(DimensionSpec::of)
                .toList();
    Map<Long, List<Hit>> hits = new HashMap<>();
    for (DimensionSpec dimension : dimensions) {
      Query.Scope scope =
          query.scope().narrowedBy(new Filter.Match(dimension.column(), query.predicate()));
      Groups groups =
          grouper.group(
              scope,
              List.of(new DimensionSpec(dimension.column(), "value", ValueType.STRING)),
              ROW_COUNT);
      List<IntComparator> order =
          List.of(
              groups.by(new OrderColumn("value", false, query.order())),
              groups.output("value").order());
      // A row with several values brings along those that do not match.
      byBucket(groups, groups.matching(new Filter.Match("value", query.predicate())))
          .forEach(
              (bucket, members) -> {
                for (int group : Ranking.first(query.limit(), members, order)) {
                  Hit hit =
                      new Hit(
                          dimension.outputName(),
                          (String) requireNonNull(groups.output("value").get(group)),
                          (Long) requireNonNull(groups.output("count").get(group)));
                  hits.computeIfAbsent(bucket, key -> new ArrayList<>()).add(hit);
                }
              });
    }
    Comparator<Hit> order =
        Comparator.comparing(Hit::value, query.order())
            .thenComparing(Hit::value, TextOrdering.LEXICOGRAPHIC)
            .thenComparing(Hit::dimension);
    for (long bucket : listedBuckets(query.scope(), hits.keySet())) {
      reply.startBucket(bucket);
      reply.json.writeObjectField(
          "result",
          hits.getOrDefault(bucket, List.of()).stream()
              .sorted(order)
              .limit(query.limit())
              .toList());
      reply.json.writeEndObject();
    }
  }

  private void writeRow(long bucket, Groups groups, int group) throws IOException {
    reply.startRow(bucket);
    reply.json.writeFieldName("event");
    reply.writeOutputs(groups, group);
    reply.json.writeEndObject();
  }

  /** Empty buckets are listed too, unless every millisecond is one. */
  private long[] listedBuckets(Query.Scope scope, Set<Long> filled) {
    return scope.granularity().equals(Granularities.NONE)
        ? filled.stream().mapToLong(Long::longValue).sorted().toArray()
        : reply.coveredBuckets();
  }

  private static boolean isOneBucket(Query.Scope scope) {
    return scope.granularity() instanceof Granularity.All && !scope.intervals().isEmpty();
  }

  private static Map<Long, int[]> byBucket(Groups groups, int[] members) {
    var lists = new Long2ObjectOpenHashMap<IntArrayList>();
    for (int group : members) {
      lists.computeIfAbsent(groups.bucketStart(group), bucket -> new IntArrayList()).add(group);
    }
    return lists.long2ObjectEntrySet().stream()
        .collect(
            Collectors.toMap(entry -> entry.getLongKey(), entry -> entry.getValue().toIntArray()));
  }
}
