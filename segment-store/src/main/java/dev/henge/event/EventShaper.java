package dev.henge.event;

import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.Fold;
import dev.henge.column.Table;
import dev.henge.column.ValueType;
import dev.henge.expression.Expression;
import dev.henge.filter.Filter;
import dev.henge.spec.DataSchema;
import dev.henge.spec.Dimension;
import dev.henge.spec.Discovery;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes an event of the fields that a reader has filled: its time, transforms and discoveries. */
final class EventShaper {
  private final Fields fields;
  private final Discovery discovery;
  private final Map<String, Value> computed = new LinkedHashMap<>();
  private final List<Value> computedAndWanted = new ArrayList<>();
  private final Event event;
  private final Value writtenTime;
  private final Value parsedTime;
  private final @Nullable Value computedTime;
  private final TimestampReader timestamps;
  private final EventFilters.@Nullable Test filter;
  private final Formula[] beforeFilter;
  private final Formula[] afterFilter;

  /** If not, an event that is not wanted need not have a time. */
  private final boolean filterNeedsTime;

  EventShaper(DataSchema schema) {
    discovery = schema.discovery();
    Map<String, Expression> transforms = schema.transforms().transforms();
    fields =
        new Fields(
            name -> discovery.wants(name) && !transforms.containsKey(name), discovery::keepsType);
    writtenTime = fields.declare(schema.timestamp().column());
    parsedTime = fields.declare(Table.TIME);
    timestamps = new TimestampReader(schema.timestamp());
    transforms.keySet().forEach(name -> computed.put(name, new Value(name)));
    computed.values().stream()
        .filter(value -> discovery.wants(value.field()))
        .forEach(computedAndWanted::add);
    computedTime = computed.get(Table.TIME);
    event = new Event(schema.inputFields().stream().map(this::value).toArray(Value[]::new));

    Filter wanted = schema.transforms().filter();
    filter = wanted.equals(Filter.TRUE) ? null : new EventFilters(this::input).compile(wanted);
    Set<String> tested =
        wanted.inputs().flatMap(input -> input.columns().stream()).collect(Collectors.toSet());
    Set<String> stored = Set.copyOf(schema.inputFields());
    beforeFilter = formulas(transforms, tested::contains);
    afterFilter =
        formulas(
            transforms,
            name -> !tested.contains(name) && (stored.contains(name) || discovery.wants(name)));
    filterNeedsTime =
        tested.stream()
            .anyMatch(
                name ->
                    transforms
                        .getOrDefault(name, Expression.column(name))
                        .columns()
                        .contains(Table.TIME));
    Set<String> texts = fieldsKeptAsText(schema);
    stored.stream()
        .filter(name -> !texts.contains(name) && !discovery.wants(name))
        .forEach(name -> value(name).neverAsText());
  }

  /** The fields that a text column or a time pattern takes, or that a transform may pass on. */
  private static Set<String> fieldsKeptAsText(DataSchema schema) {
    Set<String> names = new HashSet<>();
    if (schema.timestamp().pattern() != null) {
      names.add(schema.timestamp().column());
    }
    for (Dimension dimension : schema.listedDimensions()) {
      if (dimension.type() == ValueType.STRING) {
        names.add(dimension.name());
      }
    }
    for (Aggregator metric : schema.metrics()) {
      if (metric.fold() instanceof Fold.Edge edge && edge.type() == ValueType.STRING) {
        names.addAll(edge.input().columns());
      }
    }
    schema.transforms().transforms().values().forEach(formula -> names.addAll(formula.columns()));
    return names;
  }

  /** A field as everything but a transform sees it. */
  private Value value(String name) {
    Value result = computed.get(name);
    return result != null ? result : fields.declare(name);
  }

  private EventFilters.Input input(Expression expression) {
    if (expression instanceof Expression.Identifier field) {
      Value value = value(field.name());
      return current -> value;
    }
    Formula formula = new Formula(expression, this::value, new Value("filter"));
    return current -> formula.evaluate();
  }

  private Formula[] formulas(Map<String, Expression> transforms, Predicate<String> isChosen) {
    return transforms.entrySet().stream()
        .filter(transform -> isChosen.test(transform.getKey()))
        .map(
            transform ->
                new Formula(transform.getValue(), fields::declare, value(transform.getKey())))
        .toArray(Formula[]::new);
  }

  Fields fields() {
    return fields;
  }

  /** Returns null if the spec's filter does not want the event. */
  @Nullable Event shape(long nowMillis) throws RejectedEventException {
    if (filter != null) {
      if (filterNeedsTime) {
        parseTime(nowMillis);
      }
      evaluate(beforeFilter);
      if (!filter.passes(event)) {
        return null;
      }
    }
    if (!filterNeedsTime) {
      parseTime(nowMillis);
    }
    evaluate(afterFilter);
    event.setTime(
        computedTime == null
            ? parsedTime.cell()
            : TimestampReader.readComputed(computedTime, nowMillis));
    if (discovery.isOn()) {
      fields.checkComplete();
      event.discovered().clear();
      discover(fields.wanted());
      discover(computedAndWanted);
    }
    return event;
  }

  private void parseTime(long nowMillis) throws RejectedEventException {
    // A transform may be there to mend the time.
    parsedTime.set(
        Value.Kind.LONG,
        computedTime == null
            ? timestamps.readPlausible(writtenTime, nowMillis)
            : timestamps.read(writtenTime),
        Value.Detail.Time.MILLIS);
  }

  private static void evaluate(Formula[] formulas) throws RejectedEventException {
    for (Formula formula : formulas) {
      formula.evaluate();
    }
  }

  private void discover(List<Value> candidates) throws RejectedEventException {
    for (int i = 0; i < candidates.size(); i++) {
      Value value = candidates.get(i);
      if (value.detail() instanceof Value.Detail.Tree tree && discovery.keepsType(value.field())) {
        value.setText().set(tree.node().toString());
      }
      if (value.kind() != Value.Kind.NULL && value.size() > 0 && isFlat(value)) {
        event.discovered().add(value);
      }
    }
  }

  private static boolean isFlat(Value value) throws RejectedEventException {
    for (int i = 0; i < value.size(); i++) {
      Value element = value.element(i);
      if (element.detail() instanceof Value.Detail.Fault) {
        throw element.unreadable("a dimension's value");
      }
      if (element.kind() == Value.Kind.NESTED) {
        return false;
      }
    }
    return true;
  }
}
