package dev.henge.engine;

import dev.henge.column.ValueType;
import dev.henge.filter.FilterCompiler;
import dev.henge.filter.ValuePredicate;
import dev.henge.text.Utf8;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;

/** Compiles a filter on a query's outputs into a test of its groups. */
final class GroupFilters extends FilterCompiler<IntPredicate> {
  private final Groups groups;

  GroupFilters(Groups groups) {
    this.groups = groups;
  }

  @Override
  protected IntPredicate all(List<IntPredicate> tests) {
    return group -> {
      for (IntPredicate test : tests) {
        if (!test.test(group)) {
          return false;
        }
      }
      return true;
    };
  }

  @Override
  protected IntPredicate not(IntPredicate test) {
    return test.negate();
  }

  @Override
  protected IntPredicate match(String column, ValuePredicate predicate, boolean nullPasses) {
    Values values = groups.output(column);
    LongPredicate longs = predicate.forCells(ValueType.LONG);
    LongPredicate floats = predicate.forCells(ValueType.FLOAT);
    LongPredicate doubles = predicate.forCells(ValueType.DOUBLE);
    Utf8 text = new Utf8();
    return group -> {
      Object value = values.get(group);
      if (value instanceof Long number) {
        return longs.test(number);
      }
      if (value instanceof Number number) {
        return (value instanceof Float ? floats : doubles)
            .test(Double.doubleToRawLongBits(number.doubleValue()));
      }
      return value == null ? nullPasses : predicate.matches(text.set(value.toString()));
    };
  }
}
