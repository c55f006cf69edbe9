package dev.henge.engine;

import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.Table;
import dev.henge.column.ValueType;
import dev.henge.query.DimensionSpec;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One dimension's part of the group key, across all of a query's tables. */
sealed interface DimensionKey permits StringKey, NumberKey {
  static DimensionKey of(
      DimensionSpec dimension,
      List<Table> tables,
      KeyLayout layout,
      Supplier<SharedDictionaries.Shared> shared) {
    IdentityHashMap<Table, Column> columns = new IdentityHashMap<>();
    Set<ValueType> types = new HashSet<>();
    for (Table table : tables) {
      Column column = Conversions.plain(table, dimension.column());
      if (column != null) {
        columns.put(table, column);
        types.add(column instanceof NumericColumn numbers ? numbers.type() : ValueType.STRING);
      }
    }
    ValueType output = dimension.outputType();
    if (!types.contains(ValueType.STRING) && (output != ValueType.STRING || types.size() == 1)) {
      // Numbers of one type are equal exactly when their text is, so they are spelt out last.
      return new NumberKey(
          columns, output == ValueType.STRING ? types.iterator().next() : output, output, layout);
    }
    return new StringKey(columns, output, layout, shared);
  }

  /** Returns null for a table without the column, since zero stands for null in every key. */
  @Nullable KeyEncoder encoder(Table table);

  Values values(GroupTable groups);
}
