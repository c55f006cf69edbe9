package dev.henge.event;

import dev.henge.spec.DataSchema;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields of the current event that a schema reads. Each keeps its {@link Value} from event to
 * event.
 */
public final class Event {
  private final Map<String, Value> byField = new HashMap<>();
  private final Value[] values;
  private long timeMillis;

  Event(DataSchema schema) {
    values =
        schema.inputFields().stream()
            .map(field -> byField.computeIfAbsent(field, Value::new))
            .toArray(Value[]::new);
  }

  public long timeMillis() {
    return timeMillis;
  }

  /** Returns the value at a position in {@link DataSchema#inputFields}. */
  public Value value(int position) {
    return values[position];
  }

  @Nullable Value find(String field) {
    return byField.get(field);
  }

  void clear() {
    for (Value value : values) {
      value.set(Value.Kind.NULL, 0);
    }
  }

  void setTime(long millis) {
    timeMillis = millis;
    values[0].set(Value.Kind.LONG, millis);
  }
}
