package dev.henge.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.filter.Between;
import dev.henge.filter.Contains;
import dev.henge.filter.Filter;
import dev.henge.filter.FilterParser;
import dev.henge.json.JsonField;
import dev.henge.text.TextOrdering;
import dev.henge.time.Granularities;
import dev.henge.time.Interval;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads Druid's native queries. A field that is not understood is refused by name. */
public final class QueryParser {
  private static final int DEFAULT_TIMEOUT_MILLIS = 300_000;
  private static final int MAX_INTERVALS = 10_000;

  private final JsonField query;
  private final JsonField context;
  private final OutputNames names = new OutputNames();

  private QueryParser(JsonNode document) {
    query = JsonField.root(document).require();
    context = query.get("context");
  }

  public static Query parse(JsonNode document) {
    return new QueryParser(document).parse();
  }

  private Query parse() {
    JsonField type = query.get("queryType");
    query.refuse("virtualColumns");
    // Other context keys tune Druid's engines, and are ignored; these would change the reply.
    context.refuse("grandTotal", "resultAsArray", "bySegment", "serializeDateTimeAsLong");
    if (!context.get("finalize").booleanOr(true)) {
      throw context.get("finalize").unsupported();
    }
    return query.finish(
        switch (type.text()) {
          case "timeseries" -> timeseries();
          case "topN" -> topN();
          case "groupBy" -> groupBy();
          case "search" -> search();
          default -> throw type.unsupported();
        });
  }

  private Query timeseries() {
    return new Query.Timeseries(
        scope(),
        measures(),
        query.get("descending").booleanOr(false),
        context.get("skipEmptyBuckets").booleanOr(false),
        limit(query.get("limit"), Integer.MAX_VALUE));
  }

  private Query topN() {
    query.refuse("descending");
    DimensionSpec dimension = names.dimension(query.get("dimension").require());
    Query.Measures measures = measures();
    JsonField metric = query.get("metric").require();
    boolean isInverted = false;
    while (metric.isObject() && metric.get("type").text().equals("inverted")) {
      metric = metric.finish(metric.get("metric").require());
      isInverted = !isInverted;
    }
    int threshold = (int) query.get("threshold").wholeNumber(1, Integer.MAX_VALUE);
    if (!metric.isObject() || metric.get("type").text().equals("numeric")) {
      String name = names.known(metric.isObject() ? metric.finish(metric.get("metric")) : metric);
      return new Query.TopN(
          scope(),
          measures,
          dimension,
          Filter.TRUE,
          new OrderColumn(name, !isInverted, TextOrdering.LEXICOGRAPHIC),
          threshold);
    }
    JsonField type = metric.get("type");
    if (!Set.of("dimension", "lexicographic").contains(type.text())) {
      throw type.unsupported();
    }
    TextOrdering order = metric.get("ordering").choiceOr(TextOrdering.LEXICOGRAPHIC);
    String previousStop = metric.finish(metric.get("previousStop")).textOrNull();
    Filter after = Filter.TRUE;
    if (previousStop != null) {
      Between.Bound stop = new Between.Bound(previousStop, true);
      after =
          new Filter.Match(
              dimension.outputName(),
              new Between(
                  isInverted ? null : stop,
                  isInverted ? stop : null,
                  order,
                  order == TextOrdering.NUMERIC));
    }
    return new Query.TopN(
        scope(),
        measures,
        dimension,
        after,
        new OrderColumn(dimension.outputName(), isInverted, order),
        threshold);
  }

  private Query groupBy() {
    query.refuse("descending", "subtotalsSpec");
    List<DimensionSpec> dimensions = query.get("dimensions").map(names::dimension);
    Query.Measures measures = measures();
    JsonField having = query.get("having");
    JsonField limits = query.get("limitSpec");
    JsonField type = limits.get("type");
    if (!Set.of("default", "NoopLimitSpec").contains(type.textOr("default"))) {
      throw type.unsupported();
    }
    return limits.finish(
        new Query.GroupBy(
            scope(),
            measures,
            dimensions,
            having.isPresent() ? new HavingParser(names).parse(having) : Filter.TRUE,
            limits.get("columns").map(this::orderColumn),
            context.get("sortByDimsFirst").booleanOr(false),
            limits.get("offset").integerOr(0, 0, Integer.MAX_VALUE),
            limit(limits.get("limit"), Integer.MAX_VALUE)));
  }

  private Query search() {
    JsonField dimensions = query.get("searchDimensions");
    return new Query.Search(
        scope(),
        dimensions.node().isTextual()
            ? List.of(names.dimension(dimensions))
            : dimensions.map(names::dimension),
        Contains.parse(query.get("query")),
        query.get("sort").choiceOr(TextOrdering.LEXICOGRAPHIC),
        limit(query.get("limit"), 1_000));
  }

  private OrderColumn orderColumn(JsonField field) {
    if (!field.isObject()) {
      return new OrderColumn(names.known(field), false, TextOrdering.LEXICOGRAPHIC);
    }
    JsonField direction = field.get("direction");
    boolean isDescending =
        switch (direction.textOr("asc").toLowerCase(Locale.ROOT)) {
          case "asc", "ascending" -> false;
          case "desc", "descending" -> true;
          default -> throw direction.expected("ascending or descending");
        };
    return field.finish(
        new OrderColumn(
            names.known(field.get("dimension")),
            isDescending,
            field.get("dimensionOrder").choiceOr(TextOrdering.LEXICOGRAPHIC)));
  }

  private Query.Measures measures() {
    return new Query.Measures(
        query.get("aggregations").map(names::aggregator),
        query.get("postAggregations").map(new PostAggregatorParser(names)::parse));
  }

  private Query.Scope scope() {
    return new Query.Scope(
        datasource(query.get("dataSource")),
        intervals(query.get("intervals").require()),
        Granularities.parse(query.get("granularity"), Granularities.ALL),
        FilterParser.parseOptional(query.get("filter")),
        Duration.ofMillis(limit(context.get("timeout"), DEFAULT_TIMEOUT_MILLIS)));
  }

  /** Druid takes zero to mean that no limit was given. */
  private static int limit(JsonField field, int fallback) {
    long limit = field.isPresent() ? field.wholeNumber(0, Long.MAX_VALUE) : 0;
    return limit == 0 ? fallback : (int) Math.min(limit, Integer.MAX_VALUE);
  }

  private static String datasource(JsonField field) {
    if (!field.isObject()) {
      return field.text();
    }
    if (!field.get("type").text().equals("table")) {
      throw field.get("type").unsupported();
    }
    return field.finish(field.get("name").text());
  }

  private static List<Interval> intervals(JsonField field) {
    if (field.isObject()) {
      if (!field.get("type").text().equals("intervals")) {
        throw field.get("type").unsupported();
      }
      return field.finish(intervals(field.get("intervals").require()));
    }
    if (field.node().size() > MAX_INTERVALS) {
      throw field.invalid("goes past the limit of %d intervals".formatted(MAX_INTERVALS));
    }
    return Interval.condense(
        field.node().isArray() ? field.map(Interval::parse) : List.of(Interval.parse(field)));
  }
}
