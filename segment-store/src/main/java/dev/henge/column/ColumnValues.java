package dev.henge.column;

import dev.henge.sketch.ItemSink;

/** Tells whether a column holds anything but nulls. */
public final class ColumnValues {
  private ColumnValues() {}

  /** Stops at the first value. A sketch of nothing is no value. */
  public static boolean hasAny(Column column, int rowCount) {
    Column plain = column.plain();
    if (plain instanceof StringColumn strings) {
      return strings.dictionary().size() > 1;
    }
    if (plain instanceof NumericColumn numbers) {
      for (int row = 0; row < rowCount; row++) {
        if (!numbers.isNull(row)) {
          return true;
        }
      }
      return false;
    }
    AnyItem items = new AnyItem();
    for (int row = 0; row < rowCount && !items.isFound; row++) {
      ((SketchColumn) plain).rows().addTo(items, row);
    }
    return items.isFound;
  }

  private static final class AnyItem extends ItemSink {
    boolean isFound;

    @Override
    public void add(long item) {
      isFound = true;
    }

    @Override
    public void addImage(byte[] image) {
      isFound = true;
    }
  }
}
