package dev.henge.engine;

import dev.henge.column.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's result as plain values: strings, longs, floats, doubles, lists and nulls. */
public record Rows(List<String> names, List<@Nullable Object[]> values) {
  /**
   * Makes the rows something to query. Without a column named {@code __time}, their time is zero.
   */
  public Table toTable() {
    return Frame.ofRows(names, values).toTable(bytes -> {});
  }
}
