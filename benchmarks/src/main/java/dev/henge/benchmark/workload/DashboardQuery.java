package dev.henge.benchmark.workload;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.benchmark.harness.BenchFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One query, in the form that each system takes.
 *
 * @param nativeBody Druid's native JSON, less the datasource and the interval
 * @param duckDbSql absent when the query needs a theta sketch; {@code $events} stands for the table
 *     and its time filter
 * @param dependsOnRollup whether the answer changes when one minute of a placement is stored as
 *     several rows
 */
public record DashboardQuery(
    String name,
    @JsonProperty("native") ObjectNode nativeBody,
    @JsonProperty("duckdb") @Nullable String duckDbSql,
    boolean dependsOnRollup) {

  public static List<DashboardQuery> all() {
    return read("queries.json");
  }

  /** The queries with these names, in the usual order. */
  public static List<DashboardQuery> named(List<String> names) {
    List<DashboardQuery> all = all();
    List<String> known = all.stream().map(DashboardQuery::name).toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw new BenchFailure(
            "There is no query '%s'. The queries are: %s."
                .formatted(name, String.join(", ", known)));
      }
    }
    return all.stream().filter(query -> names.contains(query.name)).toList();
  }

  static List<DashboardQuery> read(String resource) {
    try (InputStream json = DashboardQuery.class.getResourceAsStream(resource)) {
      return List.of(new ObjectMapper().readValue(json, DashboardQuery[].class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The whole native query, with every result cache turned off. */
  public ObjectNode nativeQuery(String datasource) {
    ObjectNode query = nativeBody.deepCopy().put("dataSource", datasource);
    query.putArray("intervals").add(Workload.INTERVAL);
    query
        .withObject("/context")
        .put("useCache", false)
        .put("populateCache", false)
        .put("useResultLevelCache", false)
        .put("populateResultLevelCache", false);
    return query;
  }

  /** The measure by which a group-by orders its rows, if it does. */
  public @Nullable String rankedBy() {
    JsonNode first = nativeBody.at("/limitSpec/columns/0");
    return first.path("dimensionOrder").asText().equals("numeric")
        ? first.path("dimension").asText()
        : null;
  }
}
