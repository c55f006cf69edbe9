package dev.henge.rollup;

import dev.henge.column.ValueType;
import dev.henge.event.Event;
import dev.henge.event.RejectedEventException;
import dev.henge.event.Value;
import dev.henge.expression.Expression;
import dev.henge.filter.FilterCompiler;
import dev.henge.predicate.ValuePredicate;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Compiles the filter of a filtered metric into a test of events, on their fields as they were
 * sent.
 */
final class EventFilters extends FilterCompiler<EventFilters.Test> {
  /** A compiled filter. */
  interface Test {
    boolean passes(Event event) throws RejectedEventException;
  }

  private final List<String> inputFields;

  EventFilters(List<String> inputFields) {
    this.inputFields = inputFields;
  }

  @Override
  protected Test all(List<Test> tests) {
    Test[] parts = tests.toArray(Test[]::new);
    return event -> {
      for (Test part : parts) {
        if (!part.passes(event)) {
          return false;
        }
      }
      return true;
    };
  }

  @Override
  protected Test not(Test test) {
    return event -> !test.passes(event);
  }

  @Override
  protected Test match(Expression field, ValuePredicate predicate, boolean nullPasses) {
    int input = inputFields.indexOf(((Expression.Identifier) field).name());
    LongPredicate longs = predicate.forCells(ValueType.LONG);
    LongPredicate doubles = predicate.forCells(ValueType.DOUBLE);
    return event -> {
      Value value = event.value(input);
      for (int i = 0; i < value.size(); i++) {
        Value element = value.element(i);
        boolean passes =
            switch (element.kind()) {
              case NULL -> nullPasses;
              case LONG -> longs.test(element.asCell(ValueType.LONG));
              case DOUBLE -> doubles.test(element.asCell(ValueType.DOUBLE));
              case BOOLEAN, TEXT, LIST, NESTED -> predicate.matches(element.asText());
            };
        if (passes) {
          return true;
        }
      }
      return value.size() == 0 && nullPasses;
    };
  }
}
