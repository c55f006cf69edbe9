package dev.henge.filter;

import dev.henge.column.ValueType;
import dev.henge.json.JsonField;
import dev.henge.text.TextOrdering;
import dev.henge.time.Interval;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads Druid's JSON filters. */
public final class FilterParser {
  private FilterParser() {}

  /** Reads a filter that may be absent, which lets every row pass. */
  public static Filter parseOptional(JsonField field) {
    return field.isPresent() ? parse(field) : Filter.TRUE;
  }

  public static Filter parse(JsonField field) {
    JsonField type = field.require().get("type");
    field.ignore("filterTuning");
    field.refuse("extractionFn");
    return field.finish(
        switch (type.text()) {
          case "true" -> Filter.TRUE;
          case "false" -> Filter.FALSE;
          case "and" -> new Filter.And(parts(field));
          case "or" -> new Filter.Or(parts(field));
          case "not" -> new Filter.Not(parse(field.get("field")));
          case "istrue" -> new Filter.IsTrue(parse(field.get("field")));
          case "isfalse" -> new Filter.IsTrue(new Filter.Not(parse(field.get("field"))));
          case "null" -> onColumn(field, OneOf.value(null));
          case "selector" -> onDimension(field, OneOf.value(field.get("value").textOrNull()));
          case "equals" ->
              onColumn(
                  field,
                  new OneOf(
                      List.of(typedValue(field.get("matchValue").require(), matchType(field))),
                      matchType(field)));
          case "in" -> oneOf(field.get("dimension").text(), field.get("values"), ValueType.STRING);
          case "inType" ->
              oneOf(
                  field.get("column").text(),
                  field.get(field.get("values").isPresent() ? "values" : "sortedValues"),
                  matchType(field));
          case "bound" -> onDimension(field, bound(field));
          case "range" -> onColumn(field, range(field));
          case "interval" ->
              during(
                  field.get("dimension").text(),
                  field.get("intervals").require().map(Interval::parse));
          case "search" -> onDimension(field, Contains.parse(field.get("query").require()));
          default -> throw type.unsupported();
        });
  }

  /** Passes the rows whose value in the column is a time in one of the intervals. */
  public static Filter during(String column, List<Interval> intervals) {
    return new Filter.Or(
        intervals.stream()
            .<Filter>map(interval -> new Filter.Match(column, Between.of(interval)))
            .toList());
  }

  private static List<Filter> parts(JsonField field) {
    JsonField parts = field.get("fields");
    if (parts.elements().isEmpty()) {
      throw parts.invalid("must list at least one filter");
    }
    return parts.map(FilterParser::parse);
  }

  private static Filter onColumn(JsonField field, ValuePredicate predicate) {
    return new Filter.Match(field.get("column").text(), predicate);
  }

  private static Filter onDimension(JsonField field, ValuePredicate predicate) {
    return new Filter.Match(field.get("dimension").text(), predicate);
  }

  private static ValueType matchType(JsonField field) {
    return field.get("matchValueType").choice(ValueType.class);
  }

  private static Filter oneOf(String column, JsonField values, ValueType type) {
    List<@Nullable String> candidates = new ArrayList<>();
    for (JsonField value : values.require().elements()) {
      candidates.add(value.isPresent() ? typedValue(value, type) : null);
    }
    // Not even null is among no values, so the outcome is never unknown.
    return candidates.isEmpty()
        ? Filter.FALSE
        : new Filter.Match(column, new OneOf(candidates, type));
  }

  private static String typedValue(JsonField value, ValueType type) {
    return switch (type) {
      case STRING -> value.text();
      case LONG -> Long.toString(value.wholeNumber(Long.MIN_VALUE, Long.MAX_VALUE));
      case FLOAT, DOUBLE -> {
        double number = value.number().doubleValue();
        if (Double.isInfinite(number)) {
          throw value.expected("a number in the range of a double");
        }
        yield Double.toString(number);
      }
    };
  }

  private static Between bound(JsonField field) {
    field.refuse("alphaNumeric");
    TextOrdering order = field.get("ordering").choiceOr(TextOrdering.LEXICOGRAPHIC);
    return between(field, "Strict", ValueType.STRING, order, order == TextOrdering.NUMERIC);
  }

  private static Between range(JsonField field) {
    boolean isText = matchType(field) == ValueType.STRING;
    return between(
        field,
        "Open",
        matchType(field),
        isText ? TextOrdering.LEXICOGRAPHIC : TextOrdering.NUMERIC,
        !isText);
  }

  private static Between between(
      JsonField field,
      String strictSuffix,
      ValueType type,
      TextOrdering order,
      boolean comparesNumbers) {
    Between.Bound lower = end(field.get("lower"), field.get("lower" + strictSuffix), type);
    Between.Bound upper = end(field.get("upper"), field.get("upper" + strictSuffix), type);
    if (lower == null && upper == null) {
      throw field.invalid("needs a lower or an upper bound");
    }
    return new Between(lower, upper, order, comparesNumbers);
  }

  private static Between.@Nullable Bound end(JsonField value, JsonField strict, ValueType type) {
    boolean isStrict = strict.booleanOr(false);
    return value.isPresent() ? new Between.Bound(typedValue(value, type), isStrict) : null;
  }
}
