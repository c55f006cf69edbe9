package dev.henge.server.sql.translate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.column.Table;
import dev.henge.json.Json;
import dev.henge.server.sql.plan.SortKey;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.server.sql.plan.Term.Constant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A finished draft.
 *
 * @param outputs for each of the draft's outputs, a column of the query's result or a constant
 */
public record NativeQuery(ObjectNode json, List<Term> outputs) {
  public static NativeQuery of(Draft draft) {
    return write(draft, false);
  }

  static NativeQuery ofSubquery(Draft draft) {
    return write(draft, true);
  }

  private static NativeQuery write(Draft draft, boolean isSubquery) {
    if (draft.limit() == 0) {
      // Natively, a limit of zero means no limit.
      List<Term> nulls =
          draft.outputs().stream().<Term>map(output -> new Constant(null, output.type())).toList();
      return write(Draft.of(draft.origin(), nulls).filter(Constant.FALSE), isSubquery);
    }
    ObjectNode json = Json.MAPPER.createObjectNode().put("queryType", "scan");
    json.set("dataSource", draft.origin().toJson());
    Names names = new Names(draft.origin().columns());
    VirtualColumns columns = new VirtualColumns(json, names);
    TimeBounds bounds = TimeBounds.of(draft.where());
    bounds
        .intervals()
        .forEach(interval -> json.withArrayProperty("intervals").add(interval.toString()));
    if (!bounds.rest().equals(Constant.TRUE)) {
      json.set("filter", Filters.of(bounds.rest(), columns));
    }
    Draft.Grouping grouping = draft.grouping();
    return new NativeQuery(
        json,
        grouping == null
            ? scan(draft, json, columns)
            : new GroupingWriter(draft, grouping, json, columns, names).write(isSubquery));
  }

  private static List<Term> scan(Draft draft, ObjectNode json, VirtualColumns columns) {
    List<Term> outputs = draft.outputs().stream().map(columns::output).toList();
    Set<String> read = new LinkedHashSet<>();
    outputs.stream()
        .filter(Column.class::isInstance)
        .forEach(output -> read.add(columns.name(output)));
    for (SortKey key : draft.order()) {
      String name = columns.name(key.term());
      read.add(name);
      json.withArrayProperty("orderBy")
          .addObject()
          .put("columnName", name)
          .put("order", direction(key));
    }
    // Asking for no columns is asking for all.
    (read.isEmpty() ? Set.of(Table.TIME) : read).forEach(json.putArray("columns")::add);
    page(draft, json.put("resultFormat", "compactedList"));
    return outputs;
  }

  static String direction(SortKey key) {
    return key.isDescending() ? "descending" : "ascending";
  }

  static void page(Draft draft, ObjectNode json) {
    if (draft.offset() > 0) {
      json.put("offset", draft.offset());
    }
    if (draft.limit() < Draft.NO_LIMIT) {
      json.put("limit", draft.limit());
    }
  }
}
