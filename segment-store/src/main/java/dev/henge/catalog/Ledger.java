package dev.henge.catalog;

/** What became of the records that were read. */
public record Ledger(long stored, long empty, long rejected) {
  public static final Ledger ZERO = new Ledger(0, 0, 0);

  public long read() {
    return stored + empty + rejected;
  }

  public Ledger plus(Ledger other) {
    return new Ledger(stored + other.stored, empty + other.empty, rejected + other.rejected);
  }
}
