package dev.henge.engine;

import static java.util.Objects.requireNonNull;

import dev.henge.column.ValueType;
import dev.henge.filter.Filter;
import dev.henge.query.DimensionSpec;
import dev.henge.query.Formula;
import dev.henge.query.OrderColumn;
import dev.henge.query.PostAggregator;
import dev.henge.query.Query;
import dev.henge.sketch.Sketch;
import dev.henge.text.TextOrdering;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The merged groups of one scan, with their outputs by name. One thread reads it. */
final class Groups {
  private final GroupTable table;
  private final TimeBuckets buckets;
  private final List<DimensionSpec> dimensions;
  private final Map<String, Values> outputs = new LinkedHashMap<>();
  private final Map<String, SketchAccumulator> sketches = new HashMap<>();

  Groups(ScanPlan plan, Scanner merged, List<DimensionSpec> dimensions, Query.Measures measures) {
    this.table = merged.table();
    this.buckets = plan.buckets();
    this.dimensions = dimensions;
    for (int i = 0; i < dimensions.size(); i++) {
      outputs.put(dimensions.get(i).outputName(), plan.dimensions().get(i).values(table));
    }
    for (int i = 0; i < measures.aggregators().size(); i++) {
      String name = measures.aggregators().get(i).name();
      Accumulator accumulator = merged.accumulators().get(i);
      outputs.put(name, accumulator.values(size()));
      if (accumulator instanceof SketchAccumulator sketched) {
        sketches.put(name, sketched);
      }
    }
    for (PostAggregator post : measures.postAggregators()) {
      outputs.put(
          post.name(),
          Values.cached(
              size() + 1,
              group -> post.formula().evaluate(new Row(group)),
              Values::compareNaturally));
    }
  }

  int size() {
    return table.size();
  }

  /** A group with no rows, which has measures but neither a time nor dimensions. */
  int emptyGroup() {
    return size();
  }

  long bucketStart(int group) {
    return buckets.start(table, group);
  }

  /** The dimensions, the aggregations and the post-aggregations, in the query's order. */
  Map<String, Values> outputs() {
    return outputs;
  }

  Values output(String name) {
    return requireNonNull(outputs.get(name));
  }

  /** The groups that pass a filter on their outputs. */
  int[] matching(Filter having) {
    IntStream all = IntStream.range(0, size());
    return (having.equals(Filter.TRUE) ? all : all.filter(new GroupFilters(this).compile(having)))
        .toArray();
  }

  IntComparator byTime() {
    return (a, b) -> Long.compare(bucketStart(a), bucketStart(b));
  }

  List<IntComparator> byDimensions() {
    return dimensions.stream().map(dimension -> output(dimension.outputName()).order()).toList();
  }

  IntComparator by(OrderColumn column) {
    Values values = output(column.name());
    for (DimensionSpec dimension : dimensions) {
      TextOrdering natural =
          dimension.outputType() == ValueType.STRING
              ? TextOrdering.LEXICOGRAPHIC
              : TextOrdering.NUMERIC;
      if (dimension.outputName().equals(column.name()) && column.textOrder() != natural) {
        values = values.asText(size(), column.textOrder());
      }
    }
    return column.isDescending() ? values.order().reversed() : values.order();
  }

  private final class Row implements Formula.Row {
    private final int group;

    Row(int group) {
      this.group = group;
    }

    @Override
    public @Nullable Object value(String name) {
      return output(name).get(group);
    }

    @Override
    public Sketch sketch(String name) {
      return requireNonNull(sketches.get(name)).sketch(group);
    }
  }
}
