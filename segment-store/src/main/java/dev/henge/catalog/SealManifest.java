package dev.henge.catalog;

import dev.henge.segment.SegmentSummary;
import java.util.List;

/**
 * The outcome of a stream's offsets from {@code start} up to {@code end}. It may have no segments.
 */
public record SealManifest(
    String datasource,
    StreamId stream,
    long start,
    long end,
    int specVersion,
    Ledger ledger,
    List<SegmentSummary> segments) {}
