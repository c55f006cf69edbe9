package dev.henge.column;

/** For each dictionary id, the rows that hold it. */
public interface BitmapIndex {
  /**
   * Sets the bit of each row that holds the id; row {@code r} is bit {@code r % 64} of word {@code
   * r / 64}.
   */
  void markRows(int id, long[] words);
}
