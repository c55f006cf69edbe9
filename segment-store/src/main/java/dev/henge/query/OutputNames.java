package dev.henge.query;

import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.AggregatorParser;
import dev.henge.aggregator.Fold;
import dev.henge.column.ValueType;
import dev.henge.error.HengeException;
import dev.henge.filter.Filter;
import dev.henge.json.JsonField;
import dev.henge.sketch.SketchType;
import dev.henge.spec.DataSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The names that a query has defined so far, so that a repeated or an unknown one is refused where
 * it stands.
 */
final class OutputNames {
  private final Set<String> names = new HashSet<>();
  private final Set<String> numbers = new HashSet<>();
  private final Map<String, SketchType.Family> sketches = new HashMap<>();

  DimensionSpec dimension(JsonField field) {
    DimensionSpec dimension = DimensionSpec.parse(field);
    define(dimension.outputName(), dimension.outputType() != ValueType.STRING, field);
    return dimension;
  }

  Aggregator aggregator(JsonField field) {
    Aggregator aggregator = AggregatorParser.parse(field);
    define(
        aggregator.name(),
        !(aggregator.fold() instanceof Fold.Edge edge && edge.type() == ValueType.STRING),
        field);
    if (aggregator.fold() instanceof Fold.Sketched sketched) {
      sketches.put(aggregator.name(), sketched.type().family());
    }
    return aggregator;
  }

  void define(String name, boolean isNumber, JsonField where) {
    if (!names.add(name)) {
      throw where.invalid("repeats the output name " + HengeException.quote(name));
    }
    if (names.size() > DataSchema.MAX_COLUMNS) {
      throw where.invalid("goes past the limit of %d outputs".formatted(DataSchema.MAX_COLUMNS));
    }
    if (isNumber) {
      numbers.add(name);
    }
  }

  /** Reads a reference to an output. */
  String known(JsonField field) {
    if (!names.contains(field.text())) {
      throw field.expected("the name of one of the query's dimensions or aggregations");
    }
    return field.text();
  }

  /** Checks the columns of a filter on outputs. */
  Filter known(Filter filter, JsonField where) {
    filter
        .columns()
        .filter(column -> !names.contains(column))
        .findFirst()
        .ifPresent(
            column -> {
              throw where.invalid(
                  "names %s, which is not one of the query's dimensions or aggregations"
                      .formatted(HengeException.quote(column)));
            });
    return filter;
  }

  boolean isNumber(Formula formula) {
    return formula instanceof Formula.Field field
        ? numbers.contains(field.name())
        : !(formula instanceof Formula.Quantiles quantiles && quantiles.isList());
  }

  /** Reads a {@code fieldAccess} that must lead to a sketch of the given family. */
  String sketch(JsonField access, SketchType.Family family) {
    access.require().ignore("type", "name");
    JsonField name = access.get("fieldName");
    if (sketches.get(name.text()) != family) {
      throw name.expected(
          "the name of an aggregation that is a %s sketch"
              .formatted(family.name().toLowerCase(Locale.ROOT)));
    }
    return access.finish(name.text());
  }
}
