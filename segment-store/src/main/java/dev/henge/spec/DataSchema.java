package dev.henge.spec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.AggregatorParser;
import dev.henge.column.Table;
import dev.henge.error.HengeException;
import dev.henge.json.JsonField;
import dev.henge.time.Granularities;
import dev.henge.time.Granularity;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.joda.time.DateTimeZone;
import org.joda.time.Period;

/**
 * How events become rows.
 *
 * @param source the JSON that this was read from, which is also its stored form
 */
public record DataSchema(
    String datasource,
    TimestampSpec timestamp,
    List<Dimension> dimensions,
    List<Aggregator> metrics,
    Granularity segmentGranularity,
    Granularity queryGranularity,
    boolean rollsUp,
    JsonNode source) {
  public static final int MAX_COLUMNS = 2_000;
  private static final Pattern NAME =
      Pattern.compile("[^./\\\\\\s\\p{Cntrl}][^/\\\\\\p{Cntrl}]{0,199}");
  private static final Granularity DAY =
      Granularities.of(Period.days(1), DateTimeZone.UTC, OptionalLong.empty());

  public static DataSchema parse(JsonField field) {
    JsonField name = field.require().get("dataSource");
    if (!NAME.matcher(name.text()).matches()) {
      throw name.expected(
          "1 to 200 characters without slashes, not starting with a dot or a space");
    }
    field.refuse("parser", "projections");
    JsonField transforms = field.get("transformSpec");
    transforms.refuse("filter", "transforms");
    transforms.finish(transforms);

    JsonField granularities = field.get("granularitySpec");
    granularities.ignore("type");
    granularities.refuse("intervals");
    JsonField chunkField = granularities.get("segmentGranularity");
    Granularity chunk = Granularities.parse(chunkField, DAY);
    if (chunk.bucketEnd(0) - chunk.bucketStart(0) < 1_000) {
      throw chunkField.expected("a second or longer");
    }
    JsonField precisionField = granularities.get("queryGranularity");
    Granularity precision = Granularities.parse(precisionField, Granularities.NONE);
    if (precision instanceof Granularity.All) {
      throw precisionField.unsupported();
    }
    boolean rollsUp = granularities.finish(granularities.get("rollup").booleanOr(true));

    Set<String> names = new HashSet<>();
    return field.finish(
        new DataSchema(
            name.text(),
            TimestampSpec.parse(field.get("timestampSpec").require()),
            dimensions(field.get("dimensionsSpec"), names),
            columns(
                field.get("metricsSpec"), AggregatorParser::parseMetric, Aggregator::name, names),
            chunk,
            precision,
            rollsUp,
            field.node()));
  }

  /** The fields to read from an event. The first is the row's time, which filters may name. */
  public List<String> inputFields() {
    return Stream.of(
            Stream.of(Table.TIME, timestamp.column()),
            dimensions.stream().map(Dimension::name),
            metrics.stream().flatMap(Aggregator::inputs).flatMap(input -> input.columns().stream()))
        .flatMap(Function.identity())
        .distinct()
        .toList();
  }

  private static List<Dimension> dimensions(JsonField field, Set<String> names) {
    field.refuse("useSchemaDiscovery", "includeAllDimensions", "spatialDimensions");
    field.ignore("dimensionExclusions", "forceSegmentSortByTime");
    JsonField listed = field.get("dimensions");
    if (listed.elements().isEmpty()) {
      throw listed.invalid("must list at least one dimension: discovering them is not supported");
    }
    return field.finish(columns(listed, Dimension::parse, Dimension::name, names));
  }

  private static <T> List<T> columns(
      JsonField list,
      Function<JsonField, T> parser,
      Function<T, String> nameOf,
      Set<String> taken) {
    return list.map(
        field -> {
          T column = parser.apply(field);
          String name = nameOf.apply(column);
          if (name.isEmpty() || name.equals(Table.TIME)) {
            throw field.invalid("cannot be named " + HengeException.quote(name));
          }
          if (!taken.add(name)) {
            throw field.invalid("repeats the column name " + HengeException.quote(name));
          }
          if (taken.size() > MAX_COLUMNS) {
            throw list.invalid("goes past the limit of %d columns".formatted(MAX_COLUMNS));
          }
          return column;
        });
  }
}
