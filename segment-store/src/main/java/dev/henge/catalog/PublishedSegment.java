package dev.henge.catalog;

import dev.henge.segment.SegmentSummary;

/** A visible segment, and the name of its file in deep storage. */
public record PublishedSegment(SegmentId id, String file, SegmentSummary summary) {}
