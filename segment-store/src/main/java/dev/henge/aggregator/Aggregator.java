package dev.henge.aggregator;

import dev.henge.filter.Filter;
import java.util.stream.Stream;

/**
 * A named way to fold many rows into one value.
 *
 * @param filter the rows that take part
 */
public record Aggregator(String name, Fold fold, Filter filter) {
  /** The names of the columns, or of the event's fields, that the aggregator reads. */
  public Stream<String> columns() {
    return Stream.concat(
        filter.columns(),
        fold instanceof Fold.OfField folded ? Stream.of(folded.field()) : Stream.of());
  }
}
