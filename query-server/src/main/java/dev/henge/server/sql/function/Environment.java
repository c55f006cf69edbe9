package dev.henge.server.sql.function;

import dev.henge.expression.language.ExpressionParser;
import dev.henge.lookup.Lookups;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Constant;
import java.util.List;
import org.joda.time.DateTimeZone;

/** What a function may depend on besides its operands. */
public record Environment(DateTimeZone zone, long nowMillis, Lookups lookups) {
  /** Calls a function of the expression language, at once if all its operands are constants. */
  public Term call(SqlType type, String name, List<Term> operands) {
    Call call = Call.of(type, name, operands);
    if (!operands.stream().allMatch(Constant.class::isInstance)) {
      return call;
    }
    Object value =
        ExpressionParser.parse(ExpressionText.of(call), lookups).evaluate(column -> null);
    return new Constant(type.coerce(value), type);
  }

  /** The instant at which the zone's clocks show a time that is written as if in UTC. */
  public long instantOf(long wallClockMillis) {
    return zone.convertLocalToUTC(wallClockMillis, false);
  }
}
