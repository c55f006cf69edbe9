package dev.henge.segment;

import dev.henge.binary.BinaryOutput;
import dev.henge.binary.PackedCells;
import dev.henge.binary.Spool;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.StringColumn;
import dev.henge.column.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a segment in the form that deep storage keeps after compaction, from which {@link
 * SegmentExpander} restores every byte.
 */
public final class SegmentCompressor {
  /** Fewer bytes of codes do not pay for the frames of their planes. */
  private static final int FEWEST_CODE_BYTES = 512;

  private final ByteBuffer segment;
  private final BinaryOutput output;
  private int done;

  private SegmentCompressor(ByteBuffer segment, BinaryOutput output) {
    this.segment = segment.slice().order(ByteOrder.LITTLE_ENDIAN);
    this.output = output;
  }

  /**
   * Compresses a segment that this release has written, and proves that the result gives it back,
   * since the rows may soon be nowhere else. The result lasts as long as {@code target}.
   */
  public static ByteBuffer compress(ByteBuffer segment, Spool target, Path scratch)
      throws IOException {
    CRC32C checksum = new CRC32C();
    BinaryOutput output = new BinaryOutput(new CheckedOutputStream(target, checksum));
    new SegmentCompressor(segment, output).write();
    output.flush();
    output.writeInt((int) checksum.getValue());
    output.flush();
    ByteBuffer compressed = target.contents();
    SegmentExpander.expand(
        compressed,
        "that was just compressed",
        segment.remaining(),
        scratch,
        new Comparison(segment.slice()));
    return compressed;
  }

  private void write() throws IOException {
    List<PackedCells> sequences = new ArrayList<>();
    Table table = SegmentReader.open(segment, "to compress", sequences::add).table();
    Map<Cells, Blocks> derivable = new HashMap<>();
    for (Column column : table.columns().values()) {
      if (column.plain() instanceof StringColumn strings
          && !strings.hasLists()
          && strings.index() instanceof RoaringIndex index) {
        derivable.put(strings.cells(), index.bitmaps());
      }
    }
    output.writeBytes(SegmentExpander.MAGIC, SegmentExpander.MAGIC.length);
    output.writeInt(SegmentExpander.FORMAT_VERSION);
    output.writeInt(segment.limit());
    for (PackedCells sequence : sequences) {
      PackedCells.Codes codes = sequence.codes();
      if (codes.start() >= done && codes.end() - codes.start() >= FEWEST_CODE_BYTES) {
        writeBytesUpTo(codes.start());
        writeCodes(sequence, derivable.get(sequence));
      }
    }
    writeBytesUpTo(segment.limit());
  }

  private void writeBytesUpTo(int end) throws IOException {
    while (done < end) {
      byte[] bytes = new byte[Math.min(end - done, CompressedCodes.MOST)];
      segment.get(done, bytes);
      output.writeByte(SegmentExpander.BYTES);
      output.writeInt(bytes.length);
      CompressedCodes.writeFrame(bytes, output);
      done += bytes.length;
    }
  }

  private void writeCodes(PackedCells sequence, @Nullable Blocks bitmaps) throws IOException {
    PackedCells.Codes codes = sequence.codes();
    int width = codes.width();
    output.writeByte(bitmaps == null ? SegmentExpander.CODES : SegmentExpander.INDEXED_CODES);
    output.writeInt(sequence.count());
    output.writeByte(width);
    if (bitmaps != null) {
      output.writeInt(bitmaps.count());
      output.writeInt((int) sequence.lowerBound());
      output.writeInt((int) codes.step());
    }
    long mask = PackedCells.mask(width);
    for (int from = 0; from < sequence.count(); from += CompressedCodes.MOST) {
      long[] block = new long[Math.min(sequence.count() - from, CompressedCodes.MOST)];
      for (int i = 0; i < block.length; i++) {
        block[i] = segment.getLong(codes.start() + (from + i) * width) & mask;
      }
      CompressedCodes.write(block, width, output);
    }
    done =
        bitmaps == null
            ? codes.end() + Long.BYTES
            : bitmaps.starts().codes().end() + Long.BYTES + bitmaps.bytes().limit();
  }

  /** Fails at the first bytes that are not those expected. */
  private static final class Comparison extends OutputStream {
    private final ByteBuffer expected;

    Comparison(ByteBuffer expected) {
      this.expected = expected;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      int at = expected.position();
      if (length > expected.remaining()
          || !expected.slice(at, length).equals(ByteBuffer.wrap(bytes, offset, length))) {
        throw new IOException("A compressed segment does not give back its bytes from " + at);
      }
      expected.position(at + length);
    }
  }
}
