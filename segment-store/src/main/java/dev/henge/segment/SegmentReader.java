package dev.henge.segment;

import dev.henge.binary.BinaryInput;
import dev.henge.binary.PackedCells;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.Cube;
import dev.henge.column.Provenance;
import dev.henge.column.Table;
import dev.henge.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Opens segments. Columns are views of the bytes, so a mapped file is never copied to the heap. */
public final class SegmentReader {
  private SegmentReader() {}

  /** A segment that has been checked and opened. */
  public record Segment(SegmentHeader header, Table table) {}

  /** Maps a file for reading. The mapping outlives the file's name, and ends with its last view. */
  public static ByteBuffer map(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
    }
  }

  /** Opens a segment that must be the one that {@code expected} describes. */
  public static Segment open(ByteBuffer bytes, String name, SegmentSummary expected) {
    BinaryInput input = new BinaryInput(bytes, "Segment " + name);
    input.check(
        bytes.remaining() == expected.bytes(),
        "it has %d bytes, expected %d".formatted(bytes.remaining(), expected.bytes()));
    input.readSlice(expected.bytes() - Integer.BYTES);
    input.check(
        input.readInt() == expected.checksum(), "its checksum is not the one recorded for it");
    return open(bytes, name);
  }

  /** Verifies every byte against the checksum before it trusts any. */
  public static Segment open(ByteBuffer bytes, String name) {
    return open(bytes, name, sequence -> {});
  }

  /** The same, and shows {@code observer} every packed sequence in the order of the file. */
  static Segment open(ByteBuffer bytes, String name, Consumer<PackedCells> observer) {
    BinaryInput input = checked(bytes, name, SegmentHeader.MAGIC);
    input.observe(observer);
    int format = input.readInt();
    input.expectFormat(format, SegmentHeader.FORMAT_VERSION);
    Segment segment = readRows(input, name);
    List<Cube> cubes = format == 1 ? List.of() : CubeFormat.read(input, segment.table);
    input.expectEnd();
    return new Segment(segment.header, segment.table.withCubes(cubes));
  }

  /** Returns what lies between a file's magic and its checksum, if both are right. */
  static BinaryInput checked(ByteBuffer bytes, String name, byte[] magic) {
    BinaryInput whole = new BinaryInput(bytes, "Segment " + name);
    ByteBuffer body = whole.readSlice(bytes.remaining() - Integer.BYTES);
    CRC32C checksum = new CRC32C();
    checksum.update(body.duplicate());
    int expected = whole.readInt();
    BinaryInput input = new BinaryInput(body, "Segment " + name);
    input.check(
        input.readSlice(magic.length).equals(ByteBuffer.wrap(magic)),
        "it does not start like a segment");
    input.check(
        (int) checksum.getValue() == expected,
        "its checksum is %08x, expected %08x".formatted(checksum.getValue(), expected));
    return input;
  }

  /** Reads from the header to the last column. */
  static Segment readRows(BinaryInput input, String name) {
    SegmentHeader header = Json.fromBytes(input.readBlock(), SegmentHeader.class);
    input.check(header != null && header.isComplete(), "its header lacks a part");
    Cells times = PackedCells.read(input, header.rows());
    Map<String, Column> columns = new LinkedHashMap<>();
    for (SegmentHeader.ColumnEntry entry : header.columns()) {
      columns.put(entry.name(), ColumnFormat.read(input, header.rows()));
    }
    List<String> dimensions =
        header.columns().stream()
            .filter(SegmentHeader.ColumnEntry::isDimension)
            .map(SegmentHeader.ColumnEntry::name)
            .toList();
    return new Segment(
        header,
        new Table(
            header.rows(),
            times,
            true,
            dimensions,
            columns,
            new Provenance(header.dataSchema(), name)));
  }
}
