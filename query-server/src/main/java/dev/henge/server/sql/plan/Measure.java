package dev.henge.server.sql.plan;

import java.util.List;
import java.util.function.UnaryOperator;

/** A call of an aggregate function, over the rows that pass {@code filter}. */
public record Measure(
    String function, List<Term> operands, boolean isDistinct, Term filter, SqlType type) {
  public Measure map(UnaryOperator<Term> change) {
    return new Measure(
        function, operands.stream().map(change).toList(), isDistinct, change.apply(filter), type);
  }

  public Term operand() {
    return operands.get(0);
  }
}
