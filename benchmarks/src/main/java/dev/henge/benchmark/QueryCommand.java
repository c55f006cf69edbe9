package dev.henge.benchmark;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.arena.ArenaOptions;
import dev.henge.benchmark.contender.Contender;
import dev.henge.benchmark.contender.Druid;
import dev.henge.benchmark.contender.DuckDb;
import dev.henge.benchmark.contender.NativeEndpoint;
import dev.henge.benchmark.contender.SqlEndpoint;
import dev.henge.benchmark.harness.Progress;
import dev.henge.benchmark.race.AnswerCheck;
import dev.henge.benchmark.race.QueryTimer;
import dev.henge.benchmark.race.QueryTimes;
import dev.henge.benchmark.report.CostReport;
import dev.henge.benchmark.report.QueryReport;
import dev.henge.benchmark.workload.DashboardQuery;
import dev.henge.benchmark.workload.Suite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "query",
    sortOptions = false,
    description = "Checks that the systems agree on dashboard queries, then times them.")
final class QueryCommand implements Runnable {
  @Mixin ArenaOptions options = new ArenaOptions();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each query (default: ${DEFAULT-VALUE}).")
  int runs = 21;

  @Option(
      names = "--warm-up-seconds",
      paramLabel = "S",
      description = "How long each query first runs untimed (default: ${DEFAULT-VALUE}).")
  double warmUpSeconds = 2;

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
    QueryTimer timer = new QueryTimer(runs, Duration.ofMillis(Math.round(warmUpSeconds * 1000)));
    try (Arena arena = new Arena(options)) {
      // The rivals go first, so that no Henge is running while Druid's ingestion is measured.
      Optional<NativeEndpoint> druid =
          arena.druid(arena.workload()).map(cluster -> loadCompacted(arena, cluster));
      List<DuckDb> duckDb = arena.loadDuckDb();
      NativeEndpoint henge = arena.loadHenge();
      arena.henge(arena.workload()).compact();
      henge.requireTotals(arena.totals());

      List<String> reports = new ArrayList<>();
      if (!arena.ingestions().isEmpty()) {
        reports.add(CostReport.ofIngestion(arena.workload(), arena.ingestions()));
      }
      for (Suite suite : suites) {
        List<DashboardQuery> queries = suite.queries(only);
        if (queries.isEmpty()) {
          continue;
        }
        List<Contender> contenders = new ArrayList<>();
        Stream.concat(Stream.of(henge), druid.stream())
            .forEach(
                endpoint ->
                    contenders.add(suite == Suite.SQL ? new SqlEndpoint(endpoint) : endpoint));
        if (suite == Suite.DASHBOARD) {
          contenders.addAll(duckDb);
        }
        List<Contender> mostTrustedFirst = new ArrayList<>(contenders);
        Collections.reverse(mostTrustedFirst);
        List<String> caveats = AnswerCheck.run(mostTrustedFirst, queries);
        QueryTimes times = timer.time(contenders, queries);
        List<String> notes = notes(timer, timer.warmMedianMillis(henge.api()::isHealthy), caveats);
        if (suite == Suite.SQL) {
          notes.add(sqlOverhead(timer, henge, queries));
        }
        reports.add(QueryReport.render(suite.title(), arena.workload(), queries, times, notes));
      }
      reports.forEach(System.out::println);
    }
  }

  private static String sqlOverhead(
      QueryTimer timer, NativeEndpoint henge, List<DashboardQuery> queries) {
    return queries.stream()
        .map(
            query ->
                String.format(
                    Locale.ROOT,
                    "`%s` %.2f",
                    query.name(),
                    timer.medianExcessMillis(
                        new SqlEndpoint(henge).prepare(query), henge.prepare(query))))
        .collect(
            Collectors.joining(
                ", ",
                "What SQL adds to the native query in Henge, in ms, as the median over alternating runs: ",
                "."));
  }

  private NativeEndpoint loadCompacted(Arena arena, Druid druid) {
    Optional<String> finished =
        reingests ? Optional.empty() : druid.finishedDatasource(arena.totals());
    finished.ifPresent(name -> Progress.say("Reusing Druid's datasource " + name));
    String datasource = finished.orElseGet(() -> arena.ingest(druid));
    if (!druid.isCompacted(datasource)) {
      druid.compact(datasource, arena.druidProcesses());
    }
    druid.awaitServed(datasource);
    NativeEndpoint endpoint = druid.endpoint(datasource);
    endpoint.requireTotals(arena.totals());
    return endpoint;
  }

  private static List<String> notes(
      QueryTimer timer, double roundTripMillis, List<String> caveats) {
    List<String> notes = new ArrayList<>();
    notes.add(
        "Warm medians of "
            + timer.runs()
            + " runs, result caches off. A ratio above 1 means that Henge is faster.");
    notes.add("Each geometric mean covers the filled cells of its column.");
    notes.add(
        String.format(
            Locale.ROOT,
            "A health check of Henge takes %.2f ms, which bounds the HTTP client's own cost.",
            roundTripMillis));
    notes.add(
        caveats.isEmpty() ? "All answers are equal." : "Answers are equal, except as follows.");
    notes.addAll(caveats);
    return notes;
  }
}
