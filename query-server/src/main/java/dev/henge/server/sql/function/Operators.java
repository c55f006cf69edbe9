package dev.henge.server.sql.function;

import static java.util.Objects.requireNonNull;

import dev.henge.column.ValueType;
import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;

/** Logic, comparisons, arithmetic and conditionals. */
final class Operators {
  private Operators() {}

  static void define(ScalarFunctions functions) {
    functions.standard("AND", call -> Terms.and(call.operands()));
    functions.standard("OR", call -> Terms.or(call.operands()));
    functions.standard("NOT", call -> Terms.not(call.get(0)));
    functions.standard("=", Operators::equal);
    functions.standard("<>", call -> Terms.not(equal(call)));
    for (String comparison : List.of("<", "<=", ">", ">=")) {
      functions.standard(comparison, call -> compare(call, comparison));
    }
    functions.standard("IS NULL", "isnull");
    functions.standard("IS NOT NULL", "notnull");
    functions.standard("IS UNKNOWN", "isnull");
    functions.standard("IS NOT UNKNOWN", "notnull");
    functions.standard("IS TRUE", call -> isTrue(call, call.get(0)));
    functions.standard("IS FALSE", call -> isTrue(call, Terms.not(call.get(0))));
    functions.standard("IS NOT TRUE", call -> Terms.not(isTrue(call, call.get(0))));
    functions.standard("IS NOT FALSE", call -> Terms.not(isTrue(call, Terms.not(call.get(0)))));
    functions.standard("IS NOT DISTINCT FROM", Operators::isSame);
    functions.standard("IS DISTINCT FROM", call -> Terms.not(isSame(call)));
    functions.standard("CAST", call -> call.cast(call.get(0), call.type()));
    functions.standard("CASE", Operators::choose);
    functions.standard("+", call -> call.operands().size() == 1 ? call.get(0) : add(call, "+"));
    functions.standard(
        "-", call -> call.operands().size() == 1 ? call.toSameOperands("-") : add(call, "-"));
    functions.standard("*", call -> arithmetic(call, "*"));
    functions.standard("/", call -> arithmetic(call, "/"));
    functions.standard("%", call -> arithmetic(call, "%"));
    functions.standard("MOD", call -> arithmetic(call, "%"));
    functions.add("COALESCE", "a*", SqlType::common, Operators::coalesce);
    functions.add("NVL", "aa", SqlType::common, Operators::coalesce);
    functions.add(
        "NULLIF",
        "aa",
        Signature.FIRST,
        call ->
            call.to(
                "case_searched", isTrue(call, compare(call, "==")), Constant.NULL, call.get(0)));
    functions.add("GREATEST", "*", SqlType::common, call -> ofResultType(call, "greatest"));
    functions.add("LEAST", "*", SqlType::common, call -> ofResultType(call, "least"));
  }

  private static Term equal(Invocation call) {
    Term right = call.get(1);
    if (right.type().isArray() || !(Terms.valueOf(right) instanceof List<?> list)) {
      return compare(call, "==");
    }
    if (list.size() == 1) {
      return equal(call, new Constant(list.get(0), right.type()));
    }
    if (right.type() == SqlType.DOUBLE && list.stream().anyMatch(Terms::isBeyondDoubles)) {
      List<?> longs = list.stream().filter(Terms::isBeyondDoubles).toList();
      List<?> rest = list.stream().filter(item -> !Terms.isBeyondDoubles(item)).toList();
      return Terms.or(
          List.of(
              equal(call, new Constant(longs, SqlType.BIGINT)),
              equal(call, new Constant(rest, SqlType.DOUBLE))));
    }
    Term values = comparable(call, right, call.get(0));
    return Terms.in(
        comparable(call, call.get(0), right),
        (List<?>) requireNonNull(Terms.valueOf(values)),
        values.type());
  }

  private static Term equal(Invocation call, Constant right) {
    return equal(
        new Invocation(call.name(), List.of(call.get(0), right), call.type(), call.environment()));
  }

  private static Term compare(Invocation call, String operator) {
    if (Terms.isNull(call.get(0)) || Terms.isNull(call.get(1))) {
      return new Constant(null, SqlType.BOOLEAN);
    }
    return call.call(
        SqlType.BOOLEAN,
        operator,
        comparable(call, call.get(0), call.get(1)),
        comparable(call, call.get(1), call.get(0)));
  }

  /** Reads text as a time or a number if that is what it meets, and drops a needless widening. */
  private static Term comparable(Invocation call, Term value, Term other) {
    if (value.type().isText() && other.type().isNumber()) {
      return call.cast(value, other.type().isTime() ? SqlType.TIMESTAMP : other.type());
    }
    boolean widens =
        Terms.isCall(value, "cast")
            && value.type().stored() == ValueType.DOUBLE
            && value.operands().get(0).type().isNumber();
    return widens ? value.operands().get(0) : value;
  }

  private static Term isTrue(Invocation call, Term condition) {
    return call.call(SqlType.BOOLEAN, "istrue", condition);
  }

  private static Term isSame(Invocation call) {
    Term bothNull = Terms.and(call.to("isnull", call.get(0)), call.to("isnull", call.get(1)));
    return Terms.or(List.of(isTrue(call, compare(call, "==")), bothNull));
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
