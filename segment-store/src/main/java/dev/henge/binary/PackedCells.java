package dev.henge.binary;

import dev.henge.column.Batch;
import dev.henge.column.Cells;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Values stored as {@code minimum + step * code}, with every code in the same number of whole
 * bytes. Whole bytes keep both scans and gathers to one load per value.
 */
public final class PackedCells implements Cells {
  private final ByteBuffer codes;
  private final int count;
  private final int width;
  private final long mask;
  private final long minimum;
  private final long maximum;
  private final long step;

  private PackedCells(
      ByteBuffer codes, int count, int width, long minimum, long maximum, long step) {
    this.codes = codes;
    this.count = count;
    this.width = width;
    this.mask = width == Long.BYTES ? -1 : (1L << (8 * width)) - 1;
    this.minimum = minimum;
    this.maximum = maximum;
    this.step = step;
  }

  public static void write(long[] values, int count, BinaryOutput output) throws IOException {
    long minimum = count == 0 ? 0 : values[0];
    long maximum = minimum;
    for (int i = 0; i < count; i++) {
      minimum = Math.min(minimum, values[i]);
      maximum = Math.max(maximum, values[i]);
    }
    long step = maximum - minimum <= 0 ? 1 : commonStep(values, count, minimum);
    int width = (Long.SIZE - Long.numberOfLeadingZeros((maximum - minimum) / step) + 7) / 8;
    output.writeInt(count);
    output.writeByte(width);
    output.writeLong(minimum);
    output.writeLong(maximum);
    output.writeLong(step);
    for (int i = 0; width > 0 && i < count; i++) {
      long distance = values[i] - minimum;
      output.writeLowBytes(step == 1 ? distance : distance / step, width);
    }
    output.writeLong(0); // lets a reader load eight bytes at any code
  }

  private static long commonStep(long[] values, int count, long minimum) {
    long step = 0;
    for (int i = 0; i < count && step != 1; i++) {
      for (long other = values[i] - minimum; other != 0; ) {
        long remainder = step % other;
        step = other;
        other = remainder;
      }
    }
    return step;
  }

  public static PackedCells read(BinaryInput input) {
    int count = input.readInt();
    int width = input.readByte();
    long minimum = input.readLong();
    long maximum = input.readLong();
    long step = input.readLong();
    input.check(
        count >= 0 && width >= 0 && width <= Long.BYTES && minimum <= maximum && step > 0,
        "packed values have an impossible header");
    return new PackedCells(
        input.readSlice((long) count * width + Long.BYTES), count, width, minimum, maximum, step);
  }

  public static PackedCells read(BinaryInput input, int expectedCount) {
    PackedCells cells = read(input);
    input.check(cells.count == expectedCount, "a column has the wrong number of values");
    return cells;
  }

  public int count() {
    return count;
  }

  @Override
  public long lowerBound() {
    return minimum;
  }

  @Override
  public long upperBound() {
    return maximum;
  }

  @Override
  public long get(int row) {
    return minimum + step * (codes.getLong(row * width) & mask);
  }

  @Override
  public void read(Batch batch, long[] target) {
    int size = batch.count();
    long base = step == 1 ? minimum : 0;
    if (width == 0) {
      Arrays.fill(target, 0, size, base);
    } else if (!batch.isRange()) {
      gather(codes, batch.rows(), size, width, mask, base, target);
    } else if (width == 1) {
      scanBytes(codes, batch.row(0), size, base, target);
    } else if (width == 2) {
      scanShorts(codes, batch.row(0), size, base, target);
    } else {
      scan(codes, batch.row(0), size, width, mask, base, target);
    }
    if (step != 1) {
      for (int i = 0; i < size; i++) {
        target[i] = minimum + step * target[i];
      }
    }
  }

  // Each loop is a small method of its own, so that the JIT hoists the buffer's checks out of it.

  private static void scanBytes(ByteBuffer codes, int start, int size, long base, long[] target) {
    for (int i = 0; i < size; i++) {
      target[i] = base + (codes.get(start + i) & 0xff);
    }
  }

  private static void scanShorts(ByteBuffer codes, int start, int size, long base, long[] target) {
    for (int i = 0; i < size; i++) {
      target[i] = base + codes.getChar(2 * start + 2 * i);
    }
  }

  private static void scan(
      ByteBuffer codes, int start, int size, int width, long mask, long base, long[] target) {
    for (int i = 0, at = start * width; i < size; i++, at += width) {
      target[i] = base + (codes.getLong(at) & mask);
    }
  }

  private static void gather(
      ByteBuffer codes, int[] rows, int size, int width, long mask, long base, long[] target) {
    for (int i = 0; i < size; i++) {
      target[i] = base + (codes.getLong(rows[i] * width) & mask);
    }
  }
}
