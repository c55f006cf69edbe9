package dev.henge.column;

/** The type of a column's values. */
public enum ValueType {
  STRING,
  LONG,
  FLOAT,
  DOUBLE;

  /**
   * Turns a cell of a numeric column of this type into a {@code Long}, {@code Float} or {@code
   * Double}.
   */
  public Number box(long cell) {
    if (this == LONG) {
      return cell;
    }
    if (this == FLOAT) {
      return (float) Double.longBitsToDouble(cell);
    }
    return Double.longBitsToDouble(cell);
  }

  /** Orders two cells of a numeric column of this type. */
  public int compare(long a, long b) {
    return this == LONG
        ? Long.compare(a, b)
        : Double.compare(Double.longBitsToDouble(a), Double.longBitsToDouble(b));
  }
}
