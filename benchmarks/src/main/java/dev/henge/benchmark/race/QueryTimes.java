package dev.henge.benchmark.race;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The median time of each query on each system. */
public final class QueryTimes {
  private final Map<Cell, Double> medianMillis = new LinkedHashMap<>();

  private record Cell(String system, String query) {}

  /** Keeps the better time when a system runs a query in more than one set-up. */
  public void record(String system, String query, double millis) {
    medianMillis.merge(new Cell(system, query), millis, Math::min);
  }

  public List<String> systems() {
    return medianMillis.keySet().stream().map(Cell::system).distinct().toList();
  }

  public OptionalDouble millis(String system, String query) {
    Double millis = medianMillis.get(new Cell(system, query));
    return millis == null ? OptionalDouble.empty() : OptionalDouble.of(millis);
  }

  /** How many times longer the rival took than the baseline, if both ran the query. */
  public OptionalDouble ratio(String rival, String baseline, String query) {
    OptionalDouble rivalMillis = millis(rival, query);
    OptionalDouble baselineMillis = millis(baseline, query);
    return rivalMillis.isPresent() && baselineMillis.isPresent()
        ? OptionalDouble.of(rivalMillis.getAsDouble() / baselineMillis.getAsDouble())
        : OptionalDouble.empty();
  }
}
