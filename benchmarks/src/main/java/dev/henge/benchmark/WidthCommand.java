package dev.henge.benchmark;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.arena.ArenaOptions;
import dev.henge.benchmark.report.Scorecard;
import dev.henge.benchmark.width.WidthRace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "width",
    sortOptions = false,
    description = "Races ingestion and queries on logs, and on device metrics with 50 dimensions.")
final class WidthCommand implements Runnable {
  @Mixin ArenaOptions options = new ArenaOptions(WidthRace.DEFAULT_EVENTS, 1);

  @Mixin TimerOptions timing = new TimerOptions();

  WidthCommand() {
    timing.runs = 11;
    timing.warmUpSeconds = 1;
  }

  @Override
  public void run() {
    try (Arena arena = new Arena(options)) {
      Scorecard scorecard = new Scorecard();
      WidthRace.run(arena, timing.timer(), scorecard, arena.workload().eventCount());
      System.out.println(scorecard);
    }
  }
}
