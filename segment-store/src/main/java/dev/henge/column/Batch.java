package dev.henge.column;

/** Up to {@link #CAPACITY} row numbers that are read together: a range, or a list. Reusable. */
public final class Batch {
  /** Small enough that a few columns of it stay in the first-level cache. */
  public static final int CAPACITY = 1024;

  private final int[] rows = new int[CAPACITY];
  private int start;
  private int count;

  public Batch setRange(int from, int to) {
    start = from;
    count = to - from;
    return this;
  }

  /** Makes this the first {@code listed} entries of {@link #rows}, which may repeat. */
  public Batch setListed(int listed) {
    start = -1;
    count = listed;
    return this;
  }

  public boolean isRange() {
    return start >= 0;
  }

  public int count() {
    return count;
  }

  public int row(int index) {
    return isRange() ? start + index : rows[index];
  }

  /** The list to fill or to read; it means nothing for a range. */
  public int[] rows() {
    return rows;
  }
}
