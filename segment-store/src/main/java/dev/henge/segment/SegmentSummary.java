package dev.henge.segment;

import dev.henge.time.Interval;

/**
 * What is known of a segment without opening it.
 *
 * @param interval its time chunk
 * @param span the shortest interval that holds its rows
 * @param checksum the CRC-32C in its last four bytes
 */
public record SegmentSummary(Interval interval, Interval span, int rows, int bytes, int checksum) {}
