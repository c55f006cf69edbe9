package dev.henge.rollup;

import dev.henge.column.Column;
import dev.henge.event.RejectedEventException;
import dev.henge.event.Value;

/** A dimension of a rollup table: it turns an event's value into part of the row's key. */
sealed interface LiveDimension permits LiveStrings, LiveNumbers {
  /**
   * Writes this dimension's cells into {@code key}, whose positions are those of {@link
   * Storage#keys}.
   */
  void encode(Value value, long[] key) throws RejectedEventException;

  Column snapshot();
}
