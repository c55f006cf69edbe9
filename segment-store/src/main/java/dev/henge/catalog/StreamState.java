package dev.henge.catalog;

/**
 * How far a stream has been published.
 *
 * @param watermark the end of the last seal that counted; later offsets are live rows
 * @param flushTarget the offset up to which somebody is waiting for publication
 * @param ledger the counts of everything below the watermark
 */
public record StreamState(StreamId id, long watermark, long flushTarget, Ledger ledger) {}
