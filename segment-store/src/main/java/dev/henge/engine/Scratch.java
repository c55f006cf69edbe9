package dev.henge.engine;

import dev.henge.column.Batch;
import dev.henge.expression.Failure;
import org.jspecify.annotations.Nullable;

/** Buffers that one scan thread lends to each step in turn. */
final class Scratch {
  final long[] cells = new long[Batch.CAPACITY];
  final Batch batch = new Batch();

  /** The rows of the current stretch whose cells a filter has read. */
  final RowWindow examined = new RowWindow();

  /** The rows that a filter has kept only because its expression failed; absent for none. */
  @Nullable RowWindow undecided;

  /** The latest of those failures. */
  @Nullable Failure failure;
}
