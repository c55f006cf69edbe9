package dev.henge.column;

import org.jspecify.annotations.Nullable;

/**
 * Numbers. A cell is the value itself for longs, and the bits of a double for floats and doubles.
 *
 * @param nulls 1 for each null row, whose cell means nothing; absent if no row is null
 */
public record NumericColumn(ValueType type, Cells cells, @Nullable Cells nulls) implements Column {
  public boolean isNull(int row) {
    return nulls != null && nulls.get(row) != 0;
  }
}
