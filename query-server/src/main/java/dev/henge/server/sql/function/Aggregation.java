package dev.henge.server.sql.function;

import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Constant;
import java.util.Map;
import java.util.function.Function;

/**
 * A native aggregator.
 *
 * @param fields the JSON fields that name a column, and what is in that column
 * @param options the JSON fields that hold a constant
 */
public record Aggregation(
    String kind, Map<String, Term> fields, Map<String, Object> options, Term filter, SqlType type) {
  public static Aggregation count(Term filter) {
    return new Aggregation("count", Map.of(), Map.of(), filter, SqlType.BIGINT);
  }

  static Aggregation of(String kind, Term input, Term filter, SqlType type) {
    return new Aggregation(kind, Map.of("fieldName", input), Map.of(), filter, type);
  }

  /** Whether results for parts of a group can be aggregated again into the group's result. */
  public boolean isAdditive() {
    return kind.equals("count")
        || kind.endsWith("Sum")
        || kind.endsWith("Min")
        || kind.endsWith("Max");
  }

  /** Adds up this aggregation's results for parts of a group, which are in {@code partial}. */
  public Term combine(Term partial, Function<Aggregation, Term> aggregate) {
    return kind.equals("count")
        ? Call.of(
            type,
            "nvl",
            aggregate.apply(of("longSum", partial, Constant.TRUE, type)),
            Constant.of(0))
        : aggregate.apply(of(kind, partial, Constant.TRUE, type));
  }
}
