package dev.henge.benchmark.targets;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.contender.Contender;
import dev.henge.benchmark.contender.Druid;
import dev.henge.benchmark.contender.Henge;
import dev.henge.benchmark.harness.Await;
import dev.henge.benchmark.harness.BenchFailure;
import dev.henge.benchmark.harness.Cleanup;
import dev.henge.benchmark.race.AnswerCheck;
import dev.henge.benchmark.race.QueryTimer;
import dev.henge.benchmark.race.QueryTimes;
import dev.henge.benchmark.race.Ratios;
import dev.henge.benchmark.report.QueryReport;
import dev.henge.benchmark.report.Scorecard;
import dev.henge.benchmark.workload.DashboardQuery;
import dev.henge.benchmark.workload.EventTopic;
import dev.henge.benchmark.workload.Suite;
import dev.henge.benchmark.workload.Totals;
import dev.henge.benchmark.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.DoubleStream;

/** Races the dashboard queries on an hour of events that neither system has published. */
public final class LiveRace {
  /** These count or filter stored rows, and Druid splits a row whenever it spills to disk. */
  private static final Set<String> DEPEND_ON_ROLLUP = Set.of("list-and-range", "search-cities");

  private LiveRace() {}

  public static void run(Arena arena, QueryTimer timer, Scorecard card) {
    Workload main = arena.workload();
    Workload hour = new Workload(Math.max(1, main.eventCount() / main.hours()), 1, main.seed() + 1);
    EventTopic topic = arena.topic(hour);
    Totals totals = arena.totals(hour);
    List<DashboardQuery> queries = Suite.DASHBOARD.queries(List.of());
    QueryTimes times;
    Henge henge = arena.henge(hour);
    try (Cleanup afterwards = new Cleanup()) {
      List<Contender> contenders = new ArrayList<>();
      arena.druid(hour).ifPresent(druid -> contenders.add(druid.holdLive(topic, afterwards)));
      henge.startReading(topic);
      afterwards.later(henge::stopReading);
      contenders.add(henge.endpoint());
      for (Contender contender : contenders) {
        Await.until(
            contender.name() + " to answer with every event",
            () -> contender.differenceFrom(totals).isEmpty());
      }
      AnswerCheck.run(
          contenders,
          queries.stream().filter(query -> !DEPEND_ON_ROLLUP.contains(query.name())).toList());
      Collections.reverse(contenders);
      times = timer.time(contenders, queries);
      if (henge.holdsDatasource()) {
        throw new BenchFailure(
            "Henge has published some of the live rows. Use fewer events an hour.");
      }
    }
    List<String> notes =
        List.of(
            "Warm medians of " + timer.runs() + " runs.",
            "`list-and-range` and `search-cities` depend on how far rows are rolled up, and are not compared.");
    System.out.println(QueryReport.render("Queries on live rows", hour, queries, times, notes));
    card.atLeast(
        "Queries on live rows, against Druid",
        Ratios.geometricMean(DoubleStream.of(times.ratios(Druid.NAME, Henge.NAME))),
        3,
        Scorecard.Unit.TIMES);
  }
}
