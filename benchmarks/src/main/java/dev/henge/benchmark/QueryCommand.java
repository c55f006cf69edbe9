package dev.henge.benchmark;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.arena.ArenaOptions;
import dev.henge.benchmark.contender.Druid;
import dev.henge.benchmark.contender.NativeEndpoint;
import dev.henge.benchmark.race.QueryTimer;
import dev.henge.benchmark.report.CostReport;
import dev.henge.benchmark.targets.PublishedRace;
import dev.henge.benchmark.workload.DashboardQuery;
import dev.henge.benchmark.workload.Suite;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "query",
    sortOptions = false,
    description = "Checks that the systems agree on dashboard queries, then times them.")
final class QueryCommand implements Runnable {
  @Mixin ArenaOptions options = new ArenaOptions();

  @Mixin TimerOptions timing = new TimerOptions();

  @Option(
      names = "--only",
      paramLabel = "NAME",
      split = ",",
      description = "Runs only these queries.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--suites",
      paramLabel = "SUITE",
      split = ",",
      description = "Any of dashboard, sql and breadth (default: all).")
  List<Suite> suites = List.of(Suite.values());

  @Option(
      names = "--reingest",
      description =
          "Has Druid ingest even if it holds the events, so that one run gives both tables.")
  boolean reingests;

  @Override
  public void run() {
    Suite.requireKnown(only);
    QueryTimer timer = timing.timer();
    try (Arena arena = new Arena(options)) {
      // The rivals go first, so that no Henge is running while Druid's ingestion is measured.
      Optional<NativeEndpoint> druid =
          arena.druid(arena.workload()).map(cluster -> loadCompacted(arena, cluster));

      NativeEndpoint henge = arena.loadHenge();
      arena.henge(arena.workload()).compact();
      henge.requireTotals(arena.totals());

      if (!arena.ingestions().isEmpty()) {
        System.out.println(CostReport.of("Ingestion", arena.workload(), arena.ingestions()));
      }
      PublishedRace race = new PublishedRace(arena, timer, henge, druid);
      for (Suite suite : suites) {
        List<DashboardQuery> queries = suite.queries(only);
        if (!queries.isEmpty()) {
          race.run(suite, queries);
        }
      }
    }
  }

  private NativeEndpoint loadCompacted(Arena arena, Druid druid) {
    String datasource = reingests ? arena.ingest(druid) : arena.reuseOrIngest(druid);
    if (!druid.isCompacted(datasource)) {
      druid.compact(datasource, arena.druidProcesses());
    }
    druid.awaitServed(datasource);
    NativeEndpoint endpoint = druid.endpoint(datasource);
    endpoint.requireTotals(arena.totals());
    return endpoint;
  }
}
