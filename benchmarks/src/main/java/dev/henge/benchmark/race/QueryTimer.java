package dev.henge.benchmark.race;

import dev.henge.benchmark.contender.Contender;
import dev.henge.benchmark.harness.BenchFailure;
import dev.henge.benchmark.harness.Progress;
import dev.henge.benchmark.workload.DashboardQuery;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * Times queries from one client, one system after another.
 *
 * @param runs how many timed runs a median is taken from
 * @param warmUp how long each query runs untimed, at least
 */
public record QueryTimer(int runs, Duration warmUp) {
  /** So that a query slower than the warm-up time is still repeated. */
  public static final int MIN_WARM_UP_RUNS = 5;

  public QueryTimer {
    if (runs < 1) {
      throw new BenchFailure("--runs must be at least 1, but is " + runs + ".");
    }
  }

  public QueryTimes time(List<Contender> contenders, List<DashboardQuery> queries) {
    QueryTimes times = new QueryTimes();
    for (Contender contender : contenders) {
      Progress.say("Timing " + contender.name() + "...");
      Map<String, Runnable> calls = new LinkedHashMap<>();
      queries.stream()
          .filter(contender::canAnswer)
          .forEach(query -> calls.put(query.name(), contender.prepare(query)));
      // All are warmed before any is timed, so that no query gets code compiled for it alone.
      calls.values().forEach(this::warm);
      calls.forEach((query, call) -> times.record(contender.name(), query, medianMillis(call)));
    }
    return times;
  }

  /** Warms and times one call. */
  public double warmMedianMillis(Runnable call) {
    warm(call);
    return medianMillis(call);
  }

  /**
   * How much longer one call takes than another. They take turns, so that drift affects both alike.
   */
  public double medianExcessMillis(Runnable call, Runnable baseline) {
    warm(baseline);
    return medianOf(() -> nanosOf(call) - nanosOf(baseline));
  }

  private void warm(Runnable call) {
    long startNanos = System.nanoTime();
    for (int run = 0;
        run < MIN_WARM_UP_RUNS || System.nanoTime() - startNanos < warmUp.toNanos();
        run++) {
      call.run();
    }
  }

  private double medianMillis(Runnable call) {
    return medianOf(() -> nanosOf(call));
  }

  private static long nanosOf(Runnable call) {
    long startNanos = System.nanoTime();
    call.run();
    return System.nanoTime() - startNanos;
  }

  private double medianOf(LongSupplier measurement) {
    long[] nanos = LongStream.generate(measurement).limit(runs).sorted().toArray();
    return (nanos[(runs - 1) / 2] + nanos[runs / 2]) / 2e6;
  }
}
