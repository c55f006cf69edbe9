package dev.henge.cli.dev;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Edits the folder of a stopped broker into a state that only a race would leave it in. */
record BrokerFiles(Path folder) {
  /** As if the marker that ends the partition's last transaction had never been written. */
  void dropLastMarker(String partition) throws IOException {
    dropLast(partition, RecordBatch::isControlBatch);
  }

  /** As if the coordinator had died between deciding on a commit and completing it. */
  void dropLastCompletion() throws IOException {
    dropLast("__transaction_state-0", batch -> true);
  }

  List<String> partitions(String pattern) throws IOException {
    return list(folder).stream()
        .map(path -> path.getFileName().toString())
        .filter(name -> name.matches(pattern))
        .toList();
  }

  private void dropLast(String partition, Predicate<RecordBatch> isWanted) throws IOException {
    Path log = folder.resolve(partition).resolve("0".repeat(20) + ".log");
    byte[] bytes = Files.readAllBytes(log);
    List<RecordBatch> batches = new ArrayList<>();
    MemoryRecords.readableRecords(ByteBuffer.wrap(bytes)).batches().forEach(batches::add);
    assertThat(batches).as(partition).anyMatch(isWanted);
    long dropped =
        batches.stream().filter(isWanted).mapToLong(RecordBatch::baseOffset).max().orElseThrow();
    ByteBuffer kept = ByteBuffer.allocate(bytes.length);
    batches.stream()
        .filter(batch -> batch.baseOffset() != dropped)
        .forEach(batch -> batch.writeTo(kept));
    Files.write(log, Arrays.copyOf(kept.array(), kept.position()));

    // The broker makes these again from the log.
    for (Path file : list(log.getParent())) {
      if (file.toString().matches(".*(index|snapshot)")) {
        Files.delete(file);
      }
    }
    Files.deleteIfExists(folder.resolve(".kafka_cleanshutdown"));
    Files.deleteIfExists(folder.resolve("recovery-point-offset-checkpoint"));
  }

  private static List<Path> list(Path parent) throws IOException {
    try (Stream<Path> files = Files.list(parent)) {
      return files.toList();
    }
  }
}
