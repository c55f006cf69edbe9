package dev.henge.server.sql.plan;

import dev.henge.server.sql.plan.Term.Column;
import java.util.List;

/** A relational operator. Its terms read the columns of its input by position. */
public sealed interface Step {
  record Read(TableName table, List<Column> columns) implements Step {}

  record Values(List<List<Term>> rows, List<SqlType> types) implements Step {}

  record Where(Step input, Term condition) implements Step {}

  record Project(Step input, List<Term> terms) implements Step {}

  /** Yields the keys and then the measures, once for each of the {@code sets} of keys. */
  record Group(Step input, List<Term> keys, List<List<Term>> sets, List<Measure> measures)
      implements Step {}

  /** {@code offset} and {@code limit} are null constants where the statement has none. */
  record Sort(Step input, List<SortKey> keys, Term offset, Term limit) implements Step {}

  record UnionAll(List<Step> inputs, List<SqlType> types) implements Step {}

  /** An outer join keeps the rows of a side that have no partner. */
  record Join(
      Step left, Step right, int leftWidth, boolean keepsLeft, boolean keepsRight, Term condition)
      implements Step {}

  /** One of several uses of a query. All that have the same {@code id} must see the same rows. */
  record Shared(int id, Step input, int width) implements Step {}

  /** Yields its input's {@code width} columns and then one for each call. */
  record Window(Step input, int width, List<WindowCall> calls) implements Step {}
}
