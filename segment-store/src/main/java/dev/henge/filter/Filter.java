package dev.henge.filter;

import java.util.List;
import java.util.stream.Stream;

/**
 * A condition on a row, in SQL's three-valued logic: a comparison with null is unknown, and so is
 * its negation.
 */
public sealed interface Filter {
  Filter TRUE = new And(List.of());
  Filter FALSE = new Or(List.of());

  /** The names of the columns that the filter reads. */
  Stream<String> columns();

  record And(List<Filter> filters) implements Filter {
    @Override
    public Stream<String> columns() {
      return filters.stream().flatMap(Filter::columns);
    }
  }

  record Or(List<Filter> filters) implements Filter {
    @Override
    public Stream<String> columns() {
      return filters.stream().flatMap(Filter::columns);
    }
  }

  record Not(Filter filter) implements Filter {
    @Override
    public Stream<String> columns() {
      return filter.columns();
    }
  }

  /** False, and never unknown, where the filter is not true. */
  record IsTrue(Filter filter) implements Filter {
    @Override
    public Stream<String> columns() {
      return filter.columns();
    }
  }

  /** True if the predicate holds for any of the row's values in the column. */
  record Match(String column, ValuePredicate predicate) implements Filter {
    @Override
    public Stream<String> columns() {
      return Stream.of(column);
    }
  }
}
