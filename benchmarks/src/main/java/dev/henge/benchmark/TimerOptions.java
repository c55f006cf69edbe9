package dev.henge.benchmark;

import dev.henge.benchmark.race.QueryTimer;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The options of the races that time queries. */
final class TimerOptions {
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

  QueryTimer timer() {
    return new QueryTimer(runs, Duration.ofMillis(Math.round(warmUpSeconds * 1000)));
  }
}
