package dev.henge.server.sql.function;

import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.List;

/** One use of a SQL function, whose operands are bound already. */
public record Invocation(String name, List<Term> operands, SqlType type, Environment environment) {
  Term get(int index) {
    return operands.get(index);
  }

  /** The operand, unless it is missing or null. */
  Term getOr(int index, Term fallback) {
    return index < operands.size() && !Terms.isNull(get(index)) ? get(index) : fallback;
  }

  /** The zone that the operand names, or else the request's. */
  Term zone(int index) {
    return getOr(index, zone());
  }

  Term zone() {
    return Constant.of(environment.zone().getID());
  }

  String text(int index) {
    if (Terms.valueOf(get(index)) instanceof String text) {
      return text;
    }
    throw Refusals.invalid(
        "Argument %d of %s must be a constant string.".formatted(index + 1, name));
  }

  /** Calls a native function that gives this invocation's result. */
  Term to(String function, Term... arguments) {
    return call(type, function, arguments);
  }

  Term toSameOperands(String function) {
    return environment.call(type, function, operands);
  }

  Term call(SqlType result, String function, Term... arguments) {
    return environment.call(result, function, List.of(arguments));
  }

  Term cast(Term value, SqlType target) {
    return Casts.cast(value, target, environment);
  }

  Term plus(Term number, long amount) {
    return call(SqlType.BIGINT, "+", number, Constant.of(amount));
  }
}
