package dev.henge.storage;

import dev.henge.error.HengeException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Deep storage in a folder, which is a shared mount when Henge runs on several hosts. */
record FileStorage(Path root) implements DeepStorage {
  @Override
  public void put(String name, ByteBuffer content) throws IOException {
    Path file = resolve(name);
    Path folder = Files.createDirectories(file.getParent());
    // Nobody knows the name until it is announced, so a partial file is only an orphan.
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      for (ByteBuffer rest = content.duplicate(); rest.hasRemaining(); ) {
        channel.write(rest);
      }
      channel.force(true);
    }
    for (; folder != null && folder.startsWith(root.normalize()); folder = folder.getParent()) {
      try (FileChannel entries = FileChannel.open(folder)) {
        entries.force(true);
      }
    }
  }

  @Override
  public void download(String name, Path target) throws IOException {
    Files.copy(resolve(name), target, StandardCopyOption.REPLACE_EXISTING);
  }

  private Path resolve(String name) throws IOException {
    Path file = root.resolve(name).normalize();
    if (!file.startsWith(root.normalize())) {
      throw new IOException(
          "The name %s leads out of deep storage.".formatted(HengeException.quote(name)));
    }
    return file;
  }
}
