package dev.henge.engine;

import dev.henge.column.Batch;

/** Adds one table's share of one key part to a batch of keys. It is immutable. */
interface KeyEncoder {
  /** {@code keys} are laid out by word; {@code cells} is scratch space. */
  void addTo(long[][] keys, Batch batch, long[] cells);
}
