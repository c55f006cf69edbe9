package dev.henge.column;

import java.util.Arrays;

/** The same value in every row. */
public record ConstantCells(long value) implements Cells {
  public static final ConstantCells ZERO = new ConstantCells(0);
  public static final ConstantCells ONE = new ConstantCells(1);

  @Override
  public long get(int row) {
    return value;
  }

  @Override
  public void read(Batch batch, long[] target) {
    Arrays.fill(target, 0, batch.count(), value);
  }

  @Override
  public long lowerBound() {
    return value;
  }

  @Override
  public long upperBound() {
    return value;
  }
}
