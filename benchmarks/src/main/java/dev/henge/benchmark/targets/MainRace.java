package dev.henge.benchmark.targets;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.contender.Cost;
import dev.henge.benchmark.contender.Druid;
import dev.henge.benchmark.contender.Henge;
import dev.henge.benchmark.contender.NativeEndpoint;
import dev.henge.benchmark.harness.Progress;
import dev.henge.benchmark.process.MemoryMeter;
import dev.henge.benchmark.race.QueryTimer;
import dev.henge.benchmark.race.Ratios;
import dev.henge.benchmark.report.CostReport;
import dev.henge.benchmark.report.MarkdownTable;
import dev.henge.benchmark.report.Scorecard;
import dev.henge.benchmark.traffic.Throughput;
import dev.henge.benchmark.workload.Suite;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * The targets that are measured on the main workload, from its ingestion to many clients' queries.
 */
public final class MainRace {
  private static final int CLIENTS = 32;
  private static final Duration THROUGHPUT_TIME = Duration.ofSeconds(20);

  private MainRace() {}

  public static void run(Arena arena, QueryTimer timer, Scorecard card) {
    Optional<Druid> druid = arena.druid(arena.workload());
    try (MemoryMeter hengeMemory = new MemoryMeter(arena::hengeProcesses);
        MemoryMeter druidMemory =
            new MemoryMeter(druid.isPresent() ? arena.druidProcesses() : List::of)) {
      // Druid goes first, so that no Henge is running while its ingestion is measured.
      Optional<String> inDruid = druid.map(arena::ingest);
      Optional<Cost> druidCompaction =
          druid.map(cluster -> cluster.compact(inDruid.orElseThrow(), arena.druidProcesses()));
      NativeEndpoint henge = arena.loadHenge();
      List<Cost> ingestions = arena.requireIngestions();
      Cost compaction = arena.henge(arena.workload()).compact();
      List<Cost> compactions =
          Stream.concat(Stream.of(compaction), druidCompaction.stream()).toList();
      Optional<NativeEndpoint> rival =
          druid.map(cluster -> cluster.endpoint(inDruid.orElseThrow()));
      henge.requireTotals(arena.totals());
      rival.ifPresent(endpoint -> endpoint.requireTotals(arena.totals()));
      System.out.println(CostReport.of("Ingestion", arena.workload(), ingestions));
      System.out.println(CostReport.of("Compaction", arena.workload(), compactions));
      card.atLeast(
          "Ingestion CPU, against Druid",
          Ratios.of(
              ingestions.stream()
                  .skip(1)
                  .flatMapToDouble(cost -> cost.cpuSeconds().stream())
                  .findAny(),
              ingestions.get(0).cpuSeconds()),
          5,
          Scorecard.Unit.TIMES);

      new PublishedRace(arena, timer, henge, rival).score(card);
      throughput(henge, rival, card);
      card.atMost(
          "Bytes in deep storage after compaction, of Druid's",
          Ratios.percent(
              OptionalDouble.of((double) compaction.storedBytes()),
              druidCompaction.stream().mapToDouble(cost -> (double) cost.storedBytes()).findAny()),
          70,
          Scorecard.Unit.PERCENT);
      print(
          "Peak resident memory, mapped files aside",
          "MB",
          0,
          hengeMemory.peakMegabytes(),
          druidMemory.peakMegabytes());
      card.atMost(
          "Resident memory, of Druid's",
          Ratios.percent(hengeMemory.peakMegabytes(), druidMemory.peakMegabytes()),
          100.0 / 3,
          Scorecard.Unit.PERCENT);
    }
  }

  private static void throughput(
      NativeEndpoint henge, Optional<NativeEndpoint> druid, Scorecard card) {
    OptionalDouble rival = druid.stream().mapToDouble(MainRace::queriesPerSecond).findAny();
    OptionalDouble own = OptionalDouble.of(queriesPerSecond(henge));
    print(CLIENTS + " clients", "Queries/s", 1, own, rival);
    card.atLeast(
        "Throughput of " + CLIENTS + " clients, against Druid",
        Ratios.of(own, rival),
        20,
        Scorecard.Unit.TIMES);
  }

  private static double queriesPerSecond(NativeEndpoint endpoint) {
    Progress.say(CLIENTS + " clients are querying " + endpoint.name() + "...");
    return Throughput.queriesPerSecond(
        Suite.DASHBOARD.queries(List.of()).stream().map(endpoint::prepare).toList(),
        CLIENTS,
        THROUGHPUT_TIME);
  }

  private static void print(
      String title, String heading, int decimals, OptionalDouble henge, OptionalDouble druid) {
    MarkdownTable table = new MarkdownTable(List.of("System", heading));
    table.add(List.of(Henge.NAME, MarkdownTable.figure(henge, decimals)));
    table.add(List.of(Druid.NAME, MarkdownTable.figure(druid, decimals)));
    System.out.println("## " + title + "\n\n" + table);
  }
}
