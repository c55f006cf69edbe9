package dev.henge.query;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a query's rows come from. */
public sealed interface Source {
  /** One datasource, or the union of several. */
  record Named(List<String> names) implements Source {}

  /** The result of another query. */
  record Nested(Query query) implements Source {}

  /** Rows that the query brings along, or those of a lookup. */
  record Inline(List<String> columns, Supplier<List<@Nullable Object[]>> rows) implements Source {}
}
