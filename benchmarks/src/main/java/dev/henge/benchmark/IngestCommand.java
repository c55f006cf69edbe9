package dev.henge.benchmark;

import dev.henge.benchmark.harness.BenchFailure;
import dev.henge.benchmark.report.IngestReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "ingest",
    sortOptions = false,
    description = "Measures the CPU and wall time to read a topic and publish all of it.")
final class IngestCommand implements Runnable {
  @Mixin ArenaOptions options = new ArenaOptions();

  @Override
  public void run() {
    try (Arena arena = new Arena(options)) {
      // Druid goes first, so that no Henge is running while it is measured.
      arena.druid().ifPresent(arena::ingest);
      arena.loadHenge();
      if (arena.ingestions().isEmpty()) {
        throw new BenchFailure("That Henge already holds these events. Choose another --seed.");
      }
      System.out.println(IngestReport.render(arena.workload(), arena.ingestions()));
    }
  }
}
