package dev.henge.catalog;

/**
 * What became of a stream's records.
 *
 * @param expired offsets that the topic deleted before they could be read
 */
public record Ledger(long stored, long empty, long rejected, long expired) {
  public static final Ledger ZERO = new Ledger(0, 0, 0, 0);

  public long read() {
    return stored + empty + rejected + expired;
  }

  public Ledger plus(Ledger other) {
    return new Ledger(
        stored + other.stored,
        empty + other.empty,
        rejected + other.rejected,
        expired + other.expired);
  }
}
