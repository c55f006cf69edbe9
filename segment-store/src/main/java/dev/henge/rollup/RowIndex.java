package dev.henge.rollup;

import dev.henge.text.HashSlots;
import java.util.concurrent.ThreadLocalRandom;

/** Finds the row with a given key: open addressing over the key lanes themselves. */
final class RowIndex {
  static final int NO_ROW = -1;
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private final Lane[] keys;

  /** The hash in the upper half, one more than the row in the lower, zero when free. */
  private long[] slots = new long[256];

  private int size;
  private int foundSlot;
  private int foundHash;

  RowIndex(Lane[] keys) {
    this.keys = keys;
  }

  long memoryBytes() {
    return (long) Long.BYTES * slots.length;
  }

  /** Returns the row, or {@link #NO_ROW}. */
  int find(long[] key) {
    long mixed = SEED;
    for (long cell : key) {
      mixed = (mixed ^ cell) * 0x9e3779b97f4a7c15L;
      mixed ^= mixed >>> 32;
    }
    foundHash = (int) mixed;
    int mask = slots.length - 1;
    for (foundSlot = foundHash & mask; ; foundSlot = (foundSlot + 1) & mask) {
      long entry = slots[foundSlot];
      int row = (int) entry - 1;
      if (row == NO_ROW || ((int) (entry >> 32) == foundHash && holds(row, key))) {
        return row;
      }
    }
  }

  /** Points the key of the last {@link #find} at a row. */
  void assign(int row) {
    slots[foundSlot] = (long) foundHash << 32 | (row + 1);
    if (++size * 2 > slots.length) {
      slots = HashSlots.doubled(slots);
    }
  }

  private boolean holds(int row, long[] key) {
    for (int i = 0; i < keys.length; i++) {
      if (keys[i].get(row) != key[i]) {
        return false;
      }
    }
    return true;
  }
}
