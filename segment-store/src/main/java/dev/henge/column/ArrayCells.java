package dev.henge.column;

import java.util.Arrays;

/** Cells on the heap. */
public record ArrayCells(long[] values, long lowerBound, long upperBound) implements Cells {
  public static ArrayCells of(long... values) {
    return new ArrayCells(
        values, Arrays.stream(values).min().orElse(0), Arrays.stream(values).max().orElse(0));
  }

  @Override
  public long get(int row) {
    return values[row];
  }

  @Override
  public void read(Batch batch, long[] target) {
    for (int i = 0; i < batch.count(); i++) {
      target[i] = values[batch.row(i)];
    }
  }
}
