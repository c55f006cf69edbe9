package dev.henge.server.sql.plan;

/** One part of an ordering. */
public record SortKey(Term term, boolean isDescending, boolean nullsFirst) {
  public SortKey with(Term other) {
    return new SortKey(other, isDescending, nullsFirst);
  }
}
