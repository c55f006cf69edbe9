package dev.henge.benchmark.answer;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The rows of a query's result, in order. */
public record Answer(List<Row> rows) {
  /** The label of a row's time bucket, an instant as {@link Instant#toString} writes it. */
  public static final String TIME = "time";

  /**
   * One row. A null is absent from both maps.
   *
   * @param labels the time bucket and dimension values, which tell the row from the others
   * @param measures the aggregates, each a {@code Long} or a {@code Double}
   */
  public record Row(SortedMap<String, String> labels, SortedMap<String, Number> measures) {
    public static Row of(Map<String, ?> columns) {
      Row row = new Row(new TreeMap<>(), new TreeMap<>());
      columns.forEach(
          (name, value) -> {
            if (value instanceof Double real) {
              row.measures.put(name, real);
            } else if (value instanceof Number whole) {
              row.measures.put(name, whole.longValue());
            } else {
              row.labels.put(name, value.toString());
            }
          });
      return row;
    }

    @Override
    public String toString() {
      return labels + " " + measures;
    }
  }
}
