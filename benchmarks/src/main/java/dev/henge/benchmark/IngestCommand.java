package dev.henge.benchmark;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.arena.ArenaOptions;
import dev.henge.benchmark.contender.Cost;
import dev.henge.benchmark.contender.Druid;
import dev.henge.benchmark.contender.Henge;
import dev.henge.benchmark.harness.BenchFailure;
import dev.henge.benchmark.harness.Progress;
import dev.henge.benchmark.report.CostReport;
import dev.henge.benchmark.report.ShapeReport;
import dev.henge.benchmark.shape.EventShape;
import dev.henge.benchmark.shape.FlatJson;
import dev.henge.benchmark.shape.IsoTimes;
import dev.henge.benchmark.shape.NestedJson;
import dev.henge.benchmark.shape.Transforms;
import dev.henge.benchmark.shape.WideJson;
import dev.henge.benchmark.workload.EventTopic;
import dev.henge.benchmark.workload.MinuteSums;
import dev.henge.benchmark.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "ingest",
    sortOptions = false,
    description = "Measures the CPU and wall time to read a topic and publish all of it.")
final class IngestCommand implements Runnable {
  @Mixin ArenaOptions options = new ArenaOptions();

  @Option(names = "--compact", description = "Then measures the compaction of what was published.")
  boolean compacts;

  @Option(
      names = "--shapes",
      paramLabel = "SHAPE",
      split = ",",
      description = "Then races these: json, avro, nested, iso, transforms, wide, or all.")
  List<String> shapeNames = new ArrayList<>();

  @Option(
      names = "--shape-events",
      paramLabel = "N",
      description = "The events of each shape; half as many are wide (default: ${DEFAULT-VALUE}).")
  long shapeEvents = 2_000_000;

  @Override
  public void run() {
    try (Arena arena = new Arena(options)) {
      List<Workload> shaped =
          shapes(arena).stream()
              .map(
                  shape ->
                      new Workload(shapeEvents / shape.weight(), 1, arena.workload().seed(), shape))
              .toList();
      // Druid goes first, so that no Henge is running while it is measured.
      Optional<Druid> druid = arena.druid(arena.workload());
      Optional<String> inDruid = druid.map(arena::ingest);
      arena.loadHenge();
      System.out.println(CostReport.of("Ingestion", arena.workload(), arena.requireIngestions()));
      Henge henge = arena.henge(arena.workload());
      if (compacts || !shaped.isEmpty()) {
        henge.stopReading();
      }
      if (compacts) {
        List<Cost> costs = new ArrayList<>(List.of(henge.compact()));
        henge.endpoint().requireTotals(arena.totals());
        if (druid.isPresent()) {
          costs.add(druid.get().compact(inDruid.orElseThrow(), arena.druidProcesses()));
          druid.get().endpoint(inDruid.orElseThrow()).requireTotals(arena.totals());
          requireEqualRows(costs.get(0), costs.get(1));
        }
        System.out.println(CostReport.of("Compaction", arena.workload(), costs));
      }
      if (!shaped.isEmpty()) {
        raceShapes(arena, shaped);
      }
    }
  }

  private List<EventShape> shapes(Arena arena) {
    Map<String, EventShape> known = new LinkedHashMap<>();
    Stream.of(
            new FlatJson(),
            arena.avro(),
            new NestedJson(),
            new IsoTimes(),
            new Transforms(),
            new WideJson())
        .forEach(shape -> known.put(shape.name(), shape));
    if (shapeNames.equals(List.of("all"))) {
      return List.copyOf(known.values());
    }
    if (!known.keySet().containsAll(shapeNames)) {
      throw new BenchFailure(
          "--shapes takes all, or any of " + String.join(", ", known.keySet()) + ".");
    }
    return known.values().stream().filter(shape -> shapeNames.contains(shape.name())).toList();
  }

  private static void requireEqualRows(Cost henge, Cost druid) {
    if (henge.storedRows() != druid.storedRows()) {
      throw new BenchFailure(
          "Compaction left Henge %d rows and Druid %d."
              .formatted(henge.storedRows(), druid.storedRows()));
    }
  }

  private static void raceShapes(Arena arena, List<Workload> workloads) {
    ShapeReport report = new ShapeReport();
    for (Workload workload : workloads) {
      EventTopic topic = arena.topic(workload);
      MinuteSums expected = MinuteSums.of(workload);
      Optional<Cost> rival =
          arena
              .druid(workload)
              .filter(Druid::canReadWorkload)
              .map(
                  druid -> {
                    String datasource = druid.passingDatasource(arena.cleanup());
                    Cost cost =
                        druid.ingest(datasource, topic, arena.druidProcesses(), arena.cleanup());
                    druid.endpoint(datasource).require(expected);
                    return cost;
                  });
      Henge henge = arena.henge(workload);
      Cost own = henge.ingest(topic);
      henge.stopReading();
      henge.endpoint().require(expected);
      Progress.say(report.add(workload, own, rival));
    }
    System.out.println(report);
  }
}
