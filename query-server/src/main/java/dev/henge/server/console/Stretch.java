package dev.henge.server.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import dev.henge.catalog.Datasource;
import dev.henge.catalog.PublishedSegment;
import dev.henge.column.Provenance;
import dev.henge.column.Table;
import dev.henge.segment.SegmentSummary;
import dev.henge.spec.Grain;
import dev.henge.time.Interval;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A time in which a datasource has rows of one grain, and perhaps of others too. */
record Stretch(Interval span, Grain grain) {

  /** Those of the published and the live rows, by their starts. */
  static List<Stretch> allOf(Datasource datasource, List<Table> live) {
    List<Stretch> all = published(datasource);
    Map<JsonNode, Interval> bySchema = new HashMap<>();
    for (Table table : live) {
      Provenance provenance = table.provenance();
      bySchema.merge(
          provenance == null ? datasource.schema().source() : provenance.dataSchema(),
          table.span(),
          Interval::hull);
    }
    bySchema.forEach((schema, span) -> all.add(new Stretch(span, Grain.of(schema))));
    all.sort(Comparator.comparingLong(stretch -> stretch.span.start()));
    return all;
  }

  /** A stretch goes on across times without rows, and ends before a chunk that lacks its grain. */
  private static List<Stretch> published(Datasource datasource) {
    Supplier<Set<Grain>> possible = Suppliers.memoize(() -> everyGrain(datasource));
    List<Stretch> ended = new ArrayList<>();
    Map<Grain, Interval> open = new HashMap<>();
    Map<Interval, List<SegmentSummary>> byChunk =
        datasource.timeline().segments().stream()
            .map(PublishedSegment::summary)
            .collect(
                Collectors.groupingBy(
                    SegmentSummary::interval, LinkedHashMap::new, Collectors.toList()));
    for (List<SegmentSummary> chunk : byChunk.values()) {
      Map<Grain, Interval> next = new HashMap<>();
      for (SegmentSummary summary : chunk) {
        for (Grain grain : summary.grain() == null ? possible.get() : Set.of(summary.grain())) {
          next.merge(grain, summary.span(), Interval::hull);
        }
      }
      open.forEach(
          (grain, span) -> {
            if (next.computeIfPresent(grain, (same, later) -> span.hull(later)) == null) {
              ended.add(new Stretch(span, grain));
            }
          });
      open = next;
    }
    open.forEach((grain, span) -> ended.add(new Stretch(span, grain)));
    return ended;
  }

  private static Set<Grain> everyGrain(Datasource datasource) {
    return Stream.concat(
            datasource.specs().stream().map(version -> version.spec().schema()),
            datasource.contents().schemas().stream())
        .map(schema -> Grain.of(schema.source()))
        .collect(Collectors.toSet());
  }
}
