package dev.henge.server;

import static java.util.Objects.requireNonNull;

import dev.henge.catalog.Catalog;
import dev.henge.catalog.CatalogRecord;
import dev.henge.catalog.Change;
import dev.henge.catalog.Datasource;
import dev.henge.catalog.Ledger;
import dev.henge.catalog.LiveRows;
import dev.henge.catalog.StreamState;
import dev.henge.column.Table;
import dev.henge.coordination.CatalogClient;
import dev.henge.coordination.InputTopics;
import dev.henge.coordination.Installation;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.server.data.DataGatherer;
import dev.henge.time.Deadline;
import dev.henge.time.Timestamps;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Henge's own endpoints for a datasource: its status, its segments, and flushing it. */
record DatasourceApi(
    Installation installation, CatalogClient catalog, InputTopics topics, DataGatherer data) {
  private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(30);

  /**
   * A flush may take any time, as long as it gets somewhere. This outlasts one resending of a lost
   * seal.
   */
  private static final Duration LONGEST_STALL = Duration.ofSeconds(90);

  private record Counts(long read, long stored, long empty, long rejected, long expired) {
    static Counts of(Ledger ledger) {
      return new Counts(
          ledger.read(), ledger.stored(), ledger.empty(), ledger.rejected(), ledger.expired());
    }
  }

  private record PartitionStatus(
      int partition, long publishedOffset, long readOffset, Counts ledger) {}

  private record Status(
      String name,
      String topic,
      int specVersion,
      Counts ledger,
      long publishedRows,
      long liveRows,
      String deadLetterTopic,
      List<PartitionStatus> partitions) {}

  private record SegmentEntry(
      String id, String interval, String version, int shard, int rows, int bytes, String file) {}

  Object status(Context request) {
    DataGatherer.Pinned pinned =
        data.pin(request.pathParam("name"), Deadline.after(STATUS_TIMEOUT));
    Datasource datasource = pinned.datasource();
    List<PartitionStatus> partitions = new ArrayList<>();
    Ledger total = Ledger.ZERO;
    for (StreamState stream : datasource.streams().values()) {
      LiveRows.Rows live = requireNonNull(pinned.live().get(stream.id().partition()));
      Ledger ledger = stream.ledger().plus(live.ledger());
      partitions.add(
          new PartitionStatus(
              stream.id().partition(), stream.watermark(), live.endOffset(), Counts.of(ledger)));
      total = total.plus(ledger);
    }
    return new Status(
        datasource.name(),
        datasource.spec().topic(),
        datasource.current().number(),
        Counts.of(total),
        datasource.timeline().segments().stream()
            .mapToLong(segment -> segment.summary().rows())
            .sum(),
        pinned.live().values().stream()
            .flatMap(rows -> rows.tables().stream())
            .mapToLong(Table::rowCount)
            .sum(),
        installation.deadLetterTopic(),
        partitions);
  }

  Object segments(Context request) {
    return catalog.current().require(request.pathParam("name")).timeline().segments().stream()
        .map(
            segment ->
                new SegmentEntry(
                    segment.id().toString(),
                    segment.id().interval().toString(),
                    Timestamps.format(segment.id().version()),
                    segment.id().shard(),
                    segment.summary().rows(),
                    segment.summary().bytes(),
                    segment.file()))
        .toList();
  }

  /** Returns once every record that the topic has committed by now is published. */
  Object flush(Context request) {

    Datasource known = catalog.latest().require(request.pathParam("name"));
    InputTopics.InputTopic topic = topics.describe(known.spec().topic());
    String conflict = InputTopics.conflict(known, topic);
    if (conflict != null) {
      throw new HengeException(ErrorCode.UNAVAILABLE, conflict);
    }
    if (topic != null) {
      Datasource datasource = topics.openStreams(known, topic, catalog);
      publish(datasource, topics.unpublishedEnds(datasource, topic, Deadline.after(LONGEST_STALL)));
    }
    return Map.of("id", known.name());
  }

  private void publish(Datasource datasource, List<Change.Position> targets) {
    if (targets.isEmpty()) {
      return;
    }
    catalog.append(
        CatalogRecord.of(
            new Change.FlushRequested(datasource.name(), datasource.generation(), targets)));
    Predicate<Catalog> isPublished =
        state ->
            targets.stream()
                .allMatch(
                    target ->
                        requireNonNull(
                                    state
                                        .require(datasource.name())
                                        .streams()
                                        .get(target.partition()))
                                .watermark()
                            >= target.offset());
    long furthest = -1;
    Deadline stall = Deadline.after(LONGEST_STALL);
    while (!isPublished.test(catalog.await(isPublished, Deadline.after(Duration.ofSeconds(2))))) {
      long reached = progress(data.pin(datasource.name(), Deadline.after(LONGEST_STALL)), targets);
      if (reached > furthest) {
        furthest = reached;
        stall = Deadline.after(LONGEST_STALL);
      }
      stall.check(
          "waiting for a flush to advance. Nothing is lost, and it goes on; see whether the Connect sink is running");
    }
  }

  /** A number that grows as streams are read and published towards their targets. */
  private static long progress(DataGatherer.Pinned pinned, List<Change.Position> targets) {
    long sum = 0;
    for (Change.Position target : targets) {
      sum +=
          Math.min(
              target.offset(), requireNonNull(pinned.live().get(target.partition())).endOffset());
      sum +=
          Math.min(
              target.offset(),
              requireNonNull(pinned.datasource().streams().get(target.partition())).watermark());
    }
    return sum;
  }
}
