package dev.henge.query;

import dev.henge.json.JsonField;
import dev.henge.sketch.SketchType;
import dev.henge.text.Numerals;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/** Reads Druid's JSON post-aggregators. */
final class PostAggregatorParser {
  private final OutputNames names;

  PostAggregatorParser(OutputNames names) {
    this.names = names;
  }

  PostAggregator parse(JsonField field) {
    PostAggregator parsed = new PostAggregator(field.get("name").text(), formula(field));
    names.define(parsed.name(), names.isNumber(parsed.formula()), field);
    return parsed;
  }

  private Formula formula(JsonField field) {
    JsonField type = field.require().get("type");
    field.ignore("name");
    return field.finish(
        switch (type.text()) {
          case "constant" -> constant(field.get("value"));
          case "fieldAccess", "finalizingFieldAccess", "hyperUniqueCardinality" ->
              new Formula.Field(names.known(field.get("fieldName")));
          case "arithmetic" -> arithmetic(field);
          case "thetaSketchEstimate" ->
              new Formula.Estimate(sketch(field, SketchType.Family.THETA), false);
          case "HLLSketchEstimate" ->
              new Formula.Estimate(
                  sketch(field, SketchType.Family.HLL), field.get("round").booleanOr(false));
          case "quantilesDoublesSketchToQuantile", "quantileFromTDigestSketch" ->
              quantiles(field, List.of(field.get("fraction")), false);
          case "quantilesDoublesSketchToQuantiles", "quantilesFromTDigestSketch" ->
              quantiles(field, field.get("fractions").require().elements(), true);
          default -> throw type.unsupported();
        });
  }

  private static Formula constant(JsonField value) {
    BigDecimal number = value.number();
    return number.scale() == 0 && Numerals.isLong(number)
        ? new Formula.Constant(number.longValue())
        : new Formula.Constant(number.doubleValue());
  }

  private Formula arithmetic(JsonField field) {
    field.refuse("ordering");
    JsonField function = field.get("fn");
    DoubleBinaryOperator operator =
        switch (function.text()) {
          case "+" -> (a, b) -> a + b;
          case "-" -> (a, b) -> a - b;
          case "*" -> (a, b) -> a * b;
          case "/" -> (a, b) -> b == 0 ? 0 : a / b;
          case "quotient" -> (a, b) -> a / b;
          case "pow" -> Math::pow;
          default -> throw function.expected("one of +, -, *, /, quotient and pow");
        };
    JsonField operands = field.get("fields");
    if (operands.elements().size() < 2) {
      throw operands.invalid("must list at least two operands");
    }
    return new Formula.Arithmetic(operator, operands.map(this::number));
  }

  private Formula number(JsonField field) {
    Formula formula = formula(field);
    if (!names.isNumber(formula)) {
      throw field.invalid("is not a number");
    }
    return formula;
  }

  private Formula quantiles(JsonField field, List<JsonField> fractions, boolean isList) {
    double[] ranks = new double[fractions.size()];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = fractions.get(i).number().doubleValue();
      if (ranks[i] < 0 || ranks[i] > 1) {
        throw fractions.get(i).expected("a number from 0 to 1");
      }
    }
    return new Formula.Quantiles(sketch(field, SketchType.Family.QUANTILES), ranks, isList);
  }

  private String sketch(JsonField field, SketchType.Family family) {
    return names.sketch(field.get("field"), family);
  }
}
