package dev.henge.segment;

import dev.henge.binary.BinaryInput;
import dev.henge.binary.BinaryOutput;
import dev.henge.binary.PackedCells;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A numbered sequence of byte strings: where each starts, and then all of their bytes. */
record Blocks(PackedCells starts, ByteBuffer bytes) {
  static Blocks read(BinaryInput input) {
    PackedCells starts = PackedCells.read(input);
    input.check(starts.count() > 0 && starts.lowerBound() == 0, "a list of blocks has no start");
    return new Blocks(starts, input.readSlice(starts.upperBound()));
  }

  int count() {
    return starts.count() - 1;
  }

  int length(int block) {
    return (int) (starts.get(block + 1) - starts.get(block));
  }

  void copy(int block, byte[] target) {
    bytes.get((int) starts.get(block), target, 0, length(block));
  }

  ByteBuffer view(int block) {
    return bytes.slice((int) starts.get(block), length(block));
  }

  static final class Builder {
    private final LongArrayList starts = LongArrayList.of(0);
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    void add(byte[] block, int length) {
      bytes.write(block, 0, length);
      starts.add(bytes.size());
    }

    void writeTo(BinaryOutput output) throws IOException {
      PackedCells.write(starts.elements(), starts.size(), output);
      output.writeBytes(bytes.toByteArray(), bytes.size());
    }
  }
}
