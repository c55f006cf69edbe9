package dev.henge.server.sql.translate;

import static java.util.Objects.requireNonNull;

import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A comparison of a scalar with a constant that is not null, turned so that the constant is last.
 */
record ConstantComparison(Term subject, String operator, Constant constant) {
  private static final Map<String, String> MIRRORED =
      Map.of("==", "==", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

  /** Returns null if the term is something else. */
  static @Nullable ConstantComparison of(Term term) {
    if (!(term instanceof Call call)
        || !MIRRORED.containsKey(call.name())
        || call.operands().stream()
            .anyMatch(operand -> operand.type().isArray() || Terms.isNull(operand))) {
      return null;
    }
    if (call.operand(1) instanceof Constant constant) {
      return new ConstantComparison(call.operand(0), call.name(), constant);
    }
    return call.operand(0) instanceof Constant constant
        ? new ConstantComparison(
            call.operand(1), requireNonNull(MIRRORED.get(call.name())), constant)
        : null;
  }
}
