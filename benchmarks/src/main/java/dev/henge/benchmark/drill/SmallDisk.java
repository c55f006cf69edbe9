package dev.henge.benchmark.drill;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A small file system in memory that one process has in place of a folder. It needs Linux's user
 * namespaces, but no privileges, and goes when the process ends.
 */
public final class SmallDisk {
  private static final String MOUNT =
      "mount -t tmpfs -o size=192m tmpfs \"$0\" && mkdir \"$0/tmp\" && exec \"$@\"";

  private final Path filler;

  /** The disk that a running process has on a folder. */
  SmallDisk(long pid, Path folder) {
    filler = Path.of("/proc/" + pid + "/root" + folder.resolve("filler"));
  }

  public static boolean isPossible() throws InterruptedException {
    ProcessBuilder trial = new ProcessBuilder();
    trial.command().addAll(mounting(Path.of(System.getProperty("java.io.tmpdir"))));
    trial.command().add("true");
    try {
      return trial.redirectError(ProcessBuilder.Redirect.DISCARD).start().waitFor() == 0;
    } catch (IOException noSuchProgram) {
      return false;
    }
  }

  /** The words before a command, which keeps their process id. */
  static List<String> mounting(Path folder) {
    return List.of("unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, folder.toString());
  }

  /** Leaves no byte free. */
  void fill() throws IOException {
    byte[] block = new byte[1 << 20];
    try (OutputStream out = Files.newOutputStream(filler)) {
      while (true) {
        out.write(block);
      }
    } catch (IOException e) {
      if (!Files.exists(filler)) {
        throw e;
      }
    }
  }

  void free() throws IOException {
    Files.delete(filler);
  }
}
