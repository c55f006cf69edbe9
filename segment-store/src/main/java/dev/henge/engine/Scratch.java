package dev.henge.engine;

import dev.henge.column.Batch;

/** Buffers that one scan thread lends to each step in turn. */
final class Scratch {
  final long[] cells = new long[Batch.CAPACITY];
  final Batch batch = new Batch();

  /** The rows of the current stretch whose cells a filter has read. */
  final RowWindow examined = new RowWindow();
}
