package dev.henge.query;

import dev.henge.column.ValueType;
import dev.henge.json.JsonField;

/** A column to group by, and the name and type under which the reply shows it. */
public record DimensionSpec(String column, String outputName, ValueType outputType) {
  public static DimensionSpec of(String column) {
    return new DimensionSpec(column, column, ValueType.STRING);
  }

  static DimensionSpec parse(JsonField field) {
    if (!field.isObject()) {
      return of(field.text());
    }
    JsonField type = field.get("type");
    if (!type.textOr("default").equals("default")) {
      throw type.unsupported();
    }
    String column = field.get("dimension").text();
    return field.finish(
        new DimensionSpec(
            column,
            field.get("outputName").textOr(column),
            field.get("outputType").choiceOr(ValueType.STRING)));
  }
}
