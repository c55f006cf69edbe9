package dev.henge.server.sql.translate;

import dev.henge.server.sql.function.Aggregation;
import dev.henge.server.sql.plan.SortKey;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import dev.henge.time.Interval;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A native query in the making. Each step of a plan is folded into it if the engine's order of work
 * allows: filter, group, filter the groups, sort, limit. If not, it becomes the origin of a new
 * one.
 *
 * @param outputs like {@code order}, terms over the origin's columns; or, with a grouping, over
 *     inputs that count through its keys and then its aggregations
 */
public record Draft(
    Origin origin,
    Term where,
    @Nullable Grouping grouping,
    List<Term> outputs,
    List<SortKey> order,
    long offset,
    long limit) {
  public static final long NO_LIMIT = Integer.MAX_VALUE;

  /** Keys and aggregations over the origin's columns, and a condition on their results. */
  public record Grouping(List<Term> keys, List<Aggregation> aggregations, Term having) {}

  public static Draft of(Origin origin) {
    return of(origin, List.copyOf(origin.columns()));
  }

  public static Draft of(Origin origin, List<Term> outputs) {
    return new Draft(origin, Constant.TRUE, null, outputs, List.of(), 0, NO_LIMIT);
  }

  public boolean isPaged() {
    return offset > 0 || limit < NO_LIMIT;
  }

  /** This draft, or one over its result if it has left rows out already. */
  public Draft unpaged() {
    return isPaged() ? nested() : this;
  }

  /** This draft, or one over its result, such that its outputs are terms over plain rows. */
  public Draft ungrouped() {
    return isPaged() || grouping != null ? nested() : this;
  }

  public Draft project(List<Term> terms) {
    return new Draft(origin, where, grouping, terms, order, offset, limit);
  }

  /** The draft must be {@link #unpaged}. */
  public Draft filter(Term condition) {
    return grouping == null
        ? new Draft(origin, Terms.and(where, condition), null, outputs, order, offset, limit)
        : new Draft(
            origin,
            where,
            new Grouping(
                grouping.keys, grouping.aggregations, Terms.and(grouping.having, condition)),
            outputs,
            order,
            offset,
            limit);
  }

  /** The draft must be {@link #ungrouped}. */
  public Draft group(List<Term> keys, List<Aggregation> aggregations, List<Term> results) {
    return new Draft(
        origin,
        where,
        new Grouping(keys, aggregations, Constant.TRUE),
        results,
        List.of(),
        0,
        NO_LIMIT);
  }

  /** The draft must be {@link #unpaged}. */
  public Draft sort(List<SortKey> keys) {
    List<SortKey> lowNulls = new ArrayList<>();
    for (SortKey key : keys) {
      if (key.term() instanceof Constant) {
        continue;
      }
      if (key.nullsFirst() == key.isDescending()) {
        // The engine ranks nulls lowest.
        lowNulls.add(
            new SortKey(
                Call.of(SqlType.BOOLEAN, "isnull", key.term()),
                key.nullsFirst(),
                !key.nullsFirst()));
      }
      lowNulls.add(key);
    }
    return new Draft(origin, where, grouping, outputs, lowNulls, offset, limit);
  }

  /** Skips some of the rows that it gives now, and keeps at most {@code count} of the rest. */
  public Draft page(long skipped, long count) {
    long left = limit == NO_LIMIT ? NO_LIMIT : Math.max(0, limit - skipped);
    return new Draft(
        origin,
        where,
        grouping,
        outputs,
        order,
        Math.min(NO_LIMIT, offset + Math.min(skipped, NO_LIMIT)),
        Math.min(left, count));
  }

  /** Intervals outside which no row passes the filter. */
  public List<Interval> intervals() {
    return TimeBounds.of(where).intervals();
  }

  /** The same query over another origin that has the same columns. */
  public Draft over(Origin other) {
    return new Draft(other, where, grouping, outputs, order, offset, limit);
  }

  private Draft nested() {
    NativeQuery query = NativeQuery.ofSubquery(this);
    List<Column> columns =
        query.outputs().stream().filter(Column.class::isInstance).map(Column.class::cast).toList();
    return of(new Origin.Nested(query.json(), columns), query.outputs());
  }
}
