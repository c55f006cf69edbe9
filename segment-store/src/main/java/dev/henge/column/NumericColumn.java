package dev.henge.column;

import org.jspecify.annotations.Nullable;

/**
 * Numbers. A cell is the value itself for longs, and the bits of a double for floats and doubles.
 *
 * @param nulls 1 for each null row, whose cell means nothing; absent if no row is null
 */
public record NumericColumn(ValueType type, Cells cells, @Nullable Cells nulls) implements Column {
  public static final NumericColumn NULLS =
      new NumericColumn(ValueType.LONG, ConstantCells.ZERO, ConstantCells.ONE);

  /** The same numbers as another numeric type. Longs lose their fractions. */
  public NumericColumn as(ValueType wanted) {
    if (wanted == type) {
      return this;
    }
    if (cells instanceof ConstantCells constant) {
      return new NumericColumn(
          wanted, new ConstantCells(wanted.cellOf(type.box(constant.value()))), nulls);
    }
    if (wanted == ValueType.LONG) {
      return new NumericColumn(wanted, new DerivedCells.Truncated(cells), nulls);
    }
    Cells doubles = type == ValueType.LONG ? new DerivedCells.Quotients(cells, 1) : cells;
    return new NumericColumn(
        wanted, wanted == ValueType.FLOAT ? new DerivedCells.Rounded(doubles) : doubles, nulls);
  }

  public boolean isNull(int row) {
    return nulls != null && nulls.get(row) != 0;
  }
}
