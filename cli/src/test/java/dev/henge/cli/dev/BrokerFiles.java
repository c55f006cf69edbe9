package dev.henge.cli.dev;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Edits the folder of a stopped broker into a state that only a fault would leave it in. */
public record BrokerFiles(Path folder) {
  /** As if the marker that ends the partition's last transaction had never been written. */
  void dropLastMarker(String partition) throws IOException {
    dropLast(partition, RecordBatch::isControlBatch);
  }

  /** As if the coordinator had died between deciding on a commit and completing it. */
  void dropLastCompletion() throws IOException {
    dropLast("__transaction_state-0", batch -> true);
  }

  /** As if a replica that had only the batches before an offset had become the leader. */
  public void cutBack(String partition, long offset) throws IOException {
    List<RecordBatch> batches = batches(partition);
    assertThat(batches).as(partition).anyMatch(batch -> batch.baseOffset() == offset);
    rewrite(partition, batches.stream().filter(batch -> batch.baseOffset() < offset).toList());
  }

  List<String> partitions(String pattern) throws IOException {
    return list(folder).stream()
        .map(path -> path.getFileName().toString())
        .filter(name -> name.matches(pattern))
        .toList();
  }

  private void dropLast(String partition, Predicate<RecordBatch> isWanted) throws IOException {
    List<RecordBatch> batches = batches(partition);
    assertThat(batches).as(partition).anyMatch(isWanted);
    long dropped =
        batches.stream().filter(isWanted).mapToLong(RecordBatch::baseOffset).max().orElseThrow();
    rewrite(partition, batches.stream().filter(batch -> batch.baseOffset() != dropped).toList());
  }

  private Path log(String partition) {
    return folder.resolve(partition).resolve("0".repeat(20) + ".log");
  }

  private List<RecordBatch> batches(String partition) throws IOException {
    List<RecordBatch> batches = new ArrayList<>();
    MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(log(partition))))
        .batches()
        .forEach(batches::add);
    return batches;
  }

  private void rewrite(String partition, List<RecordBatch> batches) throws IOException {
    Path log = log(partition);
    ByteBuffer kept =
        ByteBuffer.allocate(batches.stream().mapToInt(RecordBatch::sizeInBytes).sum());
    batches.forEach(batch -> batch.writeTo(kept));
    Files.write(log, kept.array());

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
