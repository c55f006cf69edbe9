package dev.henge.aggregator;

import dev.henge.column.ValueType;
import dev.henge.filter.Filter;
import dev.henge.filter.FilterParser;
import dev.henge.json.JsonField;
import dev.henge.sketch.SketchType;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads Druid's JSON aggregators. */
public final class AggregatorParser {
  private static final Pattern TYPED =
      Pattern.compile("(long|float|double|string)(Sum|Min|Max|First|Last)");
  private static final int DEFAULT_LG_K = 12;

  private AggregatorParser() {}

  /** Reads an aggregation of a query. */
  public static Aggregator parse(JsonField field) {
    return parse(field, null, false);
  }

  /** Reads a metric of a spec, whose input is plain values and never a serialized sketch. */
  public static Aggregator parseMetric(JsonField field) {
    return parse(field, null, true);
  }

  private static Aggregator parse(JsonField field, @Nullable String outerName, boolean isMetric) {
    JsonField type = field.require().get("type");
    JsonField ownName = field.get("name");
    String name = outerName != null ? outerName : ownName.textOrNull();
    if (type.text().equals("filtered")) {
      Aggregator inner = parse(field.get("aggregator").require(), name, isMetric);
      return field.finish(
          new Aggregator(
              inner.name(),
              inner.fold(),
              new Filter.And(List.of(FilterParser.parse(field.get("filter")), inner.filter()))));
    }
    if (isMetric) {
      field.refuse("isInputThetaSketch", "isInputHyperUnique");
      if (type.text().endsWith("Merge")) {
        throw type.unsupported();
      }
    }
    field.ignore("isInputThetaSketch", "isInputHyperUnique");
    field.refuse("expression", "timeColumn");
    return field.finish(
        new Aggregator(name != null ? name : ownName.text(), fold(type, field), Filter.TRUE));
  }

  private static Fold fold(JsonField type, JsonField field) {
    JsonField input = field.get("fieldName");
    Matcher typed = TYPED.matcher(type.text());
    if (typed.matches()) {
      ValueType valueType = ValueType.valueOf(typed.group(1).toUpperCase(Locale.ROOT));
      String verb = typed.group(2).toUpperCase(Locale.ROOT);
      if (verb.equals("FIRST") || verb.equals("LAST")) {
        return new Fold.Edge(
            input.text(),
            verb.equals("LAST"),
            valueType,
            field.get("maxStringBytes").integerOr(1024, 0, Integer.MAX_VALUE));
      }
      if (valueType != ValueType.STRING) {
        return new Fold.Reduce(input.text(), Fold.Operation.valueOf(verb), valueType);
      }
    }
    return type.text().equals("count") ? new Fold.Count() : sketched(type, field);
  }

  private static Fold sketched(JsonField type, JsonField field) {
    // These choose a representation, or matter only to nested queries.
    field.ignore("tgtHllType", "maxStreamLength", "shouldFinalize");
    field.refuse("errorBoundsStdDev");
    JsonField encoding = field.get("stringEncoding");
    if (!encoding.textOr("utf16le").equalsIgnoreCase("utf16le")) {
      throw encoding.unsupported();
    }
    SketchType sketch =
        switch (type.text()) {
          case "thetaSketch" ->
              new SketchType(
                  SketchType.Family.THETA, powerOfTwo(field.get("size"), 16_384, 16, 1 << 24));
          case "HLLSketchBuild", "HLLSketchMerge" ->
              new SketchType(
                  SketchType.Family.HLL, field.get("lgK").integerOr(DEFAULT_LG_K, 4, 21));
          case "hyperUnique" -> new SketchType(SketchType.Family.HLL, DEFAULT_LG_K);
          case "quantilesDoublesSketch" ->
              new SketchType(
                  SketchType.Family.QUANTILES, powerOfTwo(field.get("k"), 128, 2, 32_768));
          case "tDigestSketch" -> {
            // The next power of two above twice the compression: 128 for Druid's default of 50.
            int compression = field.get("compression").integerOr(50, 1, 8_192);
            yield new SketchType(
                SketchType.Family.QUANTILES, 4 * Integer.highestOneBit(compression));
          }
          default -> throw type.unsupported();
        };
    return new Fold.Sketched(
        field.get("fieldName").text(), sketch, field.get("round").booleanOr(false));
  }

  private static int powerOfTwo(JsonField field, int fallback, int least, int most) {
    int value = field.integerOr(fallback, least, most);
    if (Integer.bitCount(value) != 1) {
      throw field.expected("a power of two");
    }
    return value;
  }
}
