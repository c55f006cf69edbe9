package dev.henge.query;

import dev.henge.sketch.QuantilesSketch;
import dev.henge.sketch.Sketch;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The computation of a post-aggregator. */
public sealed interface Formula {
  /** The values of one group, by name. */
  interface Row {
    /** The value as a reply shows it. */
    @Nullable Object value(String name);

    Sketch sketch(String name);
  }

  @Nullable Object evaluate(Row row);

  /** A number. */
  record Constant(Number value) implements Formula {
    @Override
    public Object evaluate(Row row) {
      return value;
    }
  }

  /** An aggregation, a dimension or an earlier post-aggregation. */
  record Field(String name) implements Formula {
    @Override
    public @Nullable Object evaluate(Row row) {
      return row.value(name);
    }
  }

  /** An operator applied from left to right, in doubles. It is null if any operand is. */
  record Arithmetic(DoubleBinaryOperator operator, List<Formula> operands) implements Formula {
    @Override
    public @Nullable Object evaluate(Row row) {
      double result = 0;
      for (int i = 0; i < operands.size(); i++) {
        if (!(operands.get(i).evaluate(row) instanceof Number operand)) {
          return null;
        }
        result =
            i == 0 ? operand.doubleValue() : operator.applyAsDouble(result, operand.doubleValue());
      }
      return result;
    }
  }

  /** The distinct count of a theta or HLL sketch. */
  record Estimate(String sketch, boolean rounds) implements Formula {
    @Override
    public Object evaluate(Row row) {
      return row.sketch(sketch).summary(rounds);
    }
  }

  /** The values at some ranks of a quantiles sketch: a list, or just the one value. */
  record Quantiles(String sketch, double[] ranks, boolean isList) implements Formula {
    @Override
    public Object evaluate(Row row) {
      double[] values = ((QuantilesSketch) row.sketch(sketch)).quantiles(ranks);
      return isList ? Arrays.stream(values).boxed().toList() : values[0];
    }
  }
}
