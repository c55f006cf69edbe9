package dev.henge.testing;

import dev.henge.binary.Spool;
import dev.henge.segment.SegmentCompressor;
import dev.henge.segment.SegmentExpander;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Short ways between a segment and its compressed form. */
public final class Compression {
  private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));

  private Compression() {}

  public static byte[] compress(byte[] segment) {
    try (Spool spool = new Spool(SCRATCH)) {
      ByteBuffer compressed = SegmentCompressor.compress(ByteBuffer.wrap(segment), spool, SCRATCH);
      byte[] file = new byte[compressed.remaining()];
      compressed.get(file);
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] expand(ByteBuffer file, int maxBytes) {
    ByteArrayOutputStream segment = new ByteArrayOutputStream();
    try {
      SegmentExpander.expand(file, "test", maxBytes, SCRATCH, segment);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return segment.toByteArray();
  }
}
