package dev.henge.catalog;

import dev.henge.segment.SegmentSummary;
import dev.henge.time.Interval;
import java.util.Collection;
import java.util.List;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The visible segments of a datasource at one position of the catalog. It is an explicit set and
 * never changes: no version hides a segment by merely being newer.
 */
public final class Timeline {
  static final Timeline EMPTY = new Timeline(TreePMap.empty(), 0, Interval.EMPTY);

  private final PSortedMap<SegmentId, PublishedSegment> segments;

  /** Bounds how far before an interval a segment can start and still reach into it. */
  private final long longestMillis;

  private final Interval span;

  private Timeline(
      PSortedMap<SegmentId, PublishedSegment> segments, long longestMillis, Interval span) {
    this.segments = segments;
    this.longestMillis = longestMillis;
    this.span = span;
  }

  /** The shortest interval around every published row. */
  public Interval span() {
    return span;
  }

  public Collection<PublishedSegment> segments() {
    return segments.values();
  }

  /** The segments that may have a row in any of the intervals, which are sorted and disjoint. */
  public List<PublishedSegment> overlapping(List<Interval> intervals) {
    if (intervals.isEmpty()) {
      return List.of();
    }
    long earliest = intervals.get(0).start();
    long from =
        earliest < Long.MIN_VALUE + longestMillis ? Long.MIN_VALUE : earliest - longestMillis;
    return segments
        .subMap(firstAt(from), true, firstAt(intervals.get(intervals.size() - 1).end()), false)
        .values()
        .stream()
        .filter(segment -> intervals.stream().anyMatch(segment.summary().span()::overlaps))
        .toList();
  }

  /** Adds a segment as the next shard of its interval and version. */
  Timeline append(String datasource, long version, String file, SegmentSummary summary) {
    Interval interval = summary.interval();
    SegmentId last =
        segments.floorKey(new SegmentId(datasource, interval, version, Integer.MAX_VALUE));
    int shard =
        last != null && last.interval().equals(interval) && last.version() == version
            ? last.shard() + 1
            : 0;
    SegmentId id = new SegmentId(datasource, interval, version, shard);
    return new Timeline(
        segments.plus(id, new PublishedSegment(id, file, summary)),
        Math.max(longestMillis, interval.end() - interval.start()),
        span.hull(summary.span()));
  }

  private static SegmentId firstAt(long millis) {
    return new SegmentId("", new Interval(millis, Long.MIN_VALUE), 0, 0);
  }
}
