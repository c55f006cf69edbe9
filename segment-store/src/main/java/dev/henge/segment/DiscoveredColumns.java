package dev.henge.segment;

import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.StringColumn;
import dev.henge.column.Table;
import dev.henge.spec.DataSchema;
import dev.henge.spec.Dimension;
import dev.henge.spec.Partitioning;
import dev.henge.text.Dictionary;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out of a segment the discovered dimensions that none of its rows has. A column takes a few
 * hundred bytes even when it is empty, and events may each bring a few of a thousand keys.
 */
final class DiscoveredColumns {
  private final Table table;
  private final DataSchema schema;
  private final DataSchema declared;
  private final List<String> partitionKey;

  DiscoveredColumns(Table table, DataSchema schema, Partitioning partitioning) {
    this.table = table;
    this.schema = schema;
    declared = schema.having(List.of());
    partitionKey = partitioning.dimensions();
  }

  SegmentWriter.Contents usedBy(int[] rows) {
    List<Dimension> found = schema.discovery().found();
    List<Dimension> used =
        found.stream()
            .filter(
                dimension ->
                    partitionKey.contains(dimension.name())
                        || hasValue(table.column(dimension.name()), rows))
            .toList();
    if (used.size() == found.size()) {
      return new SegmentWriter.Contents(schema.source(), table.dimensions());
    }
    DataSchema narrowed = declared.having(used);
    return new SegmentWriter.Contents(
        narrowed.source(), narrowed.dimensions().stream().map(Dimension::name).toList());
  }

  private static boolean hasValue(@Nullable Column column, int[] rows) {
    if (column instanceof StringColumn strings) {
      return Arrays.stream(rows).anyMatch(row -> strings.cells().get(row) != Dictionary.NULL_ID);
    }
    return column instanceof NumericColumn numbers
        && !Arrays.stream(rows).allMatch(numbers::isNull);
  }
}
