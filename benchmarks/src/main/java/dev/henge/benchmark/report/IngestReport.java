package dev.henge.benchmark.report;

import static dev.henge.benchmark.report.MarkdownTable.figure;

import dev.henge.benchmark.contender.Ingestion;
import dev.henge.benchmark.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The results of the ingestion race. */
public final class IngestReport {
  private IngestReport() {}

  /** Sets the first ingestion against each of the others. */
  public static String render(Workload workload, List<Ingestion> ingestions) {
    MarkdownTable table =
        new MarkdownTable(
            List.of(
                "System",
                "Wall s",
                "Events/s",
                "CPU s",
                "CPU us/event",
                "Stored rows",
                "Stored MB",
                "Peak resident MB"));
    for (Ingestion ingestion : ingestions) {
      double wallSeconds = seconds(ingestion.wallTime());
      Optional<Double> cpuSeconds = ingestion.cpuTime().map(IngestReport::seconds);
      table.add(
          List.of(
              ingestion.system(),
              figure(wallSeconds, 1),
              figure(workload.eventCount() / wallSeconds, 0),
              cpuSeconds.map(cpu -> figure(cpu, 1)).orElse(""),
              cpuSeconds.map(cpu -> figure(cpu * 1e6 / workload.eventCount(), 2)).orElse(""),
              figure((double) ingestion.storedRows(), 0),
              figure(ingestion.storedBytes() / 1e6, 1),
              figure(
                  ingestion.peakResidentBytes().stream()
                      .mapToDouble(bytes -> bytes / 1e6)
                      .findAny(),
                  0)));
    }
    StringBuilder report = new StringBuilder("## Ingestion: " + workload + "\n\n" + table + "\n");
    report.append(
        "- Each system's totals equal the generator's. The broker's CPU is in no figure.\n");
    ingestions.stream().skip(1).forEach(rival -> report.append(ratios(ingestions.get(0), rival)));
    return report.toString();
  }

  private static String ratios(Ingestion baseline, Ingestion rival) {
    String cpu =
        baseline
            .cpuTime()
            .flatMap(own -> rival.cpuTime().map(other -> times(other, own) + " the CPU and "))
            .orElse("");
    return "- %s takes %s%s the wall time of %s.\n"
        .formatted(
            rival.system(), cpu, times(rival.wallTime(), baseline.wallTime()), baseline.system());
  }

  private static String times(Duration rival, Duration baseline) {
    return figure(seconds(rival) / seconds(baseline), 2) + "x";
  }

  private static double seconds(Duration duration) {
    return duration.toNanos() / 1e9;
  }
}
