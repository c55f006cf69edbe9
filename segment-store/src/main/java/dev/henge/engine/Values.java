package dev.henge.engine;

import dev.henge.column.ValueType;
import dev.henge.text.TextOrdering;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One output column of a query's groups. A value is made only when it is asked for.
 *
 * @param order the natural order of two groups, nulls first
 */
record Values(Reader reader, IntComparator order) {
  /** Gives a group's value as a reply shows it: a string, a number, a list of numbers, or null. */
  interface Reader {
    @Nullable Object get(int group);
  }

  @Nullable Object get(int group) {
    return reader.get(group);
  }

  static Values ofCells(ValueType type, IntPredicate isNull, IntToLongFunction cell) {
    return new Values(
        group -> isNull.test(group) ? null : type.box(cell.applyAsLong(group)),
        (a, b) -> {
          boolean hasA = !isNull.test(a);
          boolean hasB = !isNull.test(b);
          return hasA && hasB
              ? type.compare(cell.applyAsLong(a), cell.applyAsLong(b))
              : Boolean.compare(hasA, hasB);
        });
  }

  /** Computes each group's value at most once, since sorting asks for it many times. */
  static Values cached(int groupCount, Reader source, Comparator<Object> order) {
    @Nullable Object[] cache = new Object[groupCount];
    Reader reader =
        group -> {
          if (cache[group] == null) {
            cache[group] = source.get(group);
          }
          return cache[group];
        };
    Comparator<@Nullable Object> nullsFirst = Comparator.nullsFirst(order);
    return new Values(reader, (a, b) -> nullsFirst.compare(reader.get(a), reader.get(b)));
  }

  /** Orders numbers by value, and anything else by its text. */
  static int compareNaturally(Object a, Object b) {
    if (a instanceof Long x && b instanceof Long y) {
      return x.compareTo(y);
    }
    if (a instanceof Number x && b instanceof Number y) {
      return Double.compare(x.doubleValue(), y.doubleValue());
    }
    return TextOrdering.LEXICOGRAPHIC.compare(a.toString(), b.toString());
  }

  Values asText(int groupCount, TextOrdering textOrder) {
    return cached(
        groupCount,
        group -> Objects.toString(get(group), null),
        (a, b) -> textOrder.compare((String) a, (String) b));
  }
}
