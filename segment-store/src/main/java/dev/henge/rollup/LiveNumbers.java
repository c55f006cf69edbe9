package dev.henge.rollup;

import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.ValueType;
import dev.henge.event.RejectedEventException;
import dev.henge.event.Value;

/** A long, float or double dimension. */
final class LiveNumbers implements LiveDimension {
  private final ValueType type;
  private final int position;
  private final Lane cells;
  private final Lane nulls;

  LiveNumbers(ValueType type, Storage storage) {
    this.type = type;
    position = storage.keys.size();
    cells = storage.newKey();
    nulls = storage.newKey();
  }

  @Override
  public void encode(Value value, long[] key) throws RejectedEventException {
    long cell = value.isBlank() ? 0 : value.asCell(type);
    if (type != ValueType.LONG) {
      double number = Double.longBitsToDouble(cell);
      // Adding zero turns -0.0 into 0.0, so that equal numbers share a row.
      cell = Double.doubleToRawLongBits((type == ValueType.FLOAT ? (float) number : number) + 0.0);
    }
    key[position] = cell;
    key[position + 1] = value.isBlank() ? 1 : 0;
  }

  @Override
  public Column snapshot() {
    return new NumericColumn(type, cells.snapshot(), nulls.flagsSnapshot());
  }
}
