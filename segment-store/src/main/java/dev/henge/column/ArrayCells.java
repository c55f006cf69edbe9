package dev.henge.column;

/** Cells on the heap. */
public record ArrayCells(long[] values) implements Cells {
  public static ArrayCells of(long... values) {
    return new ArrayCells(values);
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
