package dev.henge.server.sql.function;

import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Logic, arithmetic and conditionals. */
final class Operators {
  /** A float, and the types of literals. */
  private static final Set<SqlType> CHOSEN_AS_FLOAT =
      Set.of(SqlType.FLOAT, SqlType.INTEGER, SqlType.DECIMAL, SqlType.NULL);

  private Operators() {}

  static void define(ScalarFunctions functions) {
    functions.standard("AND", call -> Terms.and(call.operands()));
    functions.standard("OR", call -> Terms.or(call.operands()));
    functions.standard("NOT", call -> Terms.not(call.get(0)));
    Comparisons.define(functions);
    functions.standard("IS NULL", "isnull");
    functions.standard("IS NOT NULL", "notnull");
    functions.standard("IS UNKNOWN", "isnull");
    functions.standard("IS NOT UNKNOWN", "notnull");
    functions.standard("IS TRUE", call -> isTrue(call, call.get(0)));
    functions.standard("IS FALSE", call -> isTrue(call, Terms.not(call.get(0))));
    functions.standard("IS NOT TRUE", call -> Terms.not(isTrue(call, call.get(0))));
    functions.standard("IS NOT FALSE", call -> Terms.not(isTrue(call, Terms.not(call.get(0)))));
    functions.standard("CAST", call -> call.cast(call.get(0), call.type()));
    functions.standard("CASE", Operators::choose);
    functions.standard("+", call -> call.operands().size() == 1 ? call.get(0) : add(call, "+"));
    functions.standard(
        "-", call -> call.operands().size() == 1 ? call.toSameOperands("-") : add(call, "-"));
    functions.standard("*", call -> arithmetic(call, "*"));
    functions.standard("/", call -> arithmetic(call, "/"));
    functions.standard("%", call -> arithmetic(call, "%"));
    functions.standard("MOD", call -> arithmetic(call, "%"));
    functions.add("COALESCE", "a*", Operators::choiceType, Operators::coalesce);
    functions.add("NVL", "aa", Operators::choiceType, Operators::coalesce);
    functions.add("GREATEST", "*", Operators::extremeType, call -> ofResultType(call, "greatest"));
    functions.add("LEAST", "*", Operators::extremeType, call -> ofResultType(call, "least"));
  }

  /** A float beside literals stays a float. As a double, 10.1 would be 10.100000381469727. */
  private static SqlType choiceType(List<SqlType> operands) {
    return operands.contains(SqlType.FLOAT) && CHOSEN_AS_FLOAT.containsAll(operands)
        ? SqlType.FLOAT
        : SqlType.common(operands);
  }

  /** Text beside a number is compared as a number, as it is in a condition. */
  private static SqlType extremeType(List<SqlType> operands) {
    SqlType type = choiceType(operands);
    return type.isText() && operands.stream().anyMatch(SqlType::isNumber) ? SqlType.DOUBLE : type;
  }

  private static Term isTrue(Invocation call, Term condition) {
    return call.call(SqlType.BOOLEAN, "istrue", condition);
  }

  /** Drops the branches that constants rule out. */
  private static Term choose(Invocation call) {
    List<Term> kept = new ArrayList<>();
    int index = 0;
    for (; index + 1 < call.operands().size(); index += 2) {
      Term condition = call.get(index);
      if (condition.equals(Constant.TRUE)) {
        index++;
        break;
      }
      if (!(condition instanceof Constant)) {
        kept.add(condition);
        kept.add(call.cast(call.get(index + 1), call.type()));
      }
    }
    kept.add(call.cast(call.get(index), call.type()));
    return kept.size() == 1 ? kept.get(0) : Call.of(call.type(), "case_searched", kept);
  }

  private static Term add(Invocation call, String operator) {
    Term left = call.get(0);
    Term right = call.get(1);
    TimeArithmetic times = new TimeArithmetic(call);
    if (left.type().isTime() && right.type().isTime()) {
      return times.minus(left, right);
    }
    if (left.type().isTime() && right.type().isInterval()) {
      return times.plus(left, operator.equals("-") ? call.call(right.type(), "-", right) : right);
    }
    return left.type().isInterval() && right.type().isTime()
        ? times.plus(right, left)
        : arithmetic(call, operator);
  }

  private static Term arithmetic(Invocation call, String operator) {
    return arithmetic(call, operator, call.get(0), call.get(1));
  }

  static Term arithmetic(Invocation call, String operator, Term left, Term right) {
    if (Terms.isNull(left) || Terms.isNull(right)) {
      return new Constant(null, call.type());
    }
    boolean isWhole = left.type().isLong() && right.type().isLong();
    if (isWhole == call.type().isLong()) {
      return call.to(operator, left, right);
    }
    if (call.type() == SqlType.INTERVAL_MONTHS) {
      throw Refusals.invalid(
          "An interval of months can be multiplied or divided only by a whole number. Use days instead.");
    }
    Term number = left.type().isInterval() ? Terms.retype(left, SqlType.BIGINT) : left;
    Term real = call.call(SqlType.DOUBLE, operator, call.cast(number, SqlType.DOUBLE), right);
    return call.type().isInterval()
        ? Terms.retype(
            call.cast(call.call(SqlType.DOUBLE, "rint", real), SqlType.BIGINT), call.type())
        : call.cast(real, call.type());
  }

  private static Term coalesce(Invocation call) {
    return call.operands().size() == 1
        ? call.get(0)
        : ofResultType(call, call.operands().size() == 2 ? "nvl" : "coalesce");
  }

  private static Term ofResultType(Invocation call, String function) {
    return call.environment()
        .call(
            call.type(),
            function,
            call.operands().stream().map(operand -> call.cast(operand, call.type())).toList());
  }
}
