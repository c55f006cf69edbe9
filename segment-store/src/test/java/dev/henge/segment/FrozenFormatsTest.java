package dev.henge.segment;

import static dev.henge.testing.Fixtures.NOON;
import static dev.henge.testing.Fixtures.answer;
import static dev.henge.testing.Fixtures.applyDelta;
import static dev.henge.testing.Fixtures.groups;
import static dev.henge.testing.Fixtures.open;
import static dev.henge.testing.Fixtures.rollUp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.henge.catalog.Datasource;
import dev.henge.catalog.Ledger;
import dev.henge.catalog.PublishedSegment;
import dev.henge.catalog.StreamId;
import dev.henge.catalog.StreamState;
import dev.henge.column.Table;
import dev.henge.json.Json;
import dev.henge.rollup.RollupTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Opens what version 1 of each stored format wrote for {@code events.jsonl}. Users hold such bytes,
 * so these files are never regenerated: a new format gets a folder of its own.
 */
class FrozenFormatsTest {
  private static final Frozen FILES = new Frozen(1);

  @Test
  void shouldAnswerFromAVersionOneSegment() throws IOException {
    assertGivesTheFrozenReply(open(FILES.bytes("segment.bin")));
    assertThat(new SpecifiedReader(FILES.bytes("segment.bin")).header.get("rows").asInt())
        .isEqualTo(open(FILES.bytes("segment.bin")).rowCount());
  }

  @Test
  void shouldRestoreFromVersionOneDeltas() throws IOException {
    RollupTable table = new RollupTable(FILES.catalog().require("events").spec().schema());
    applyDelta(table, FILES.bytes("delta-1.bin"));
    applyDelta(table, FILES.bytes("delta-2.bin"));
    assertGivesTheFrozenReply(table.snapshot());
  }

  /** Fails if values are ever hashed differently, when old and new sketches would count twice. */
  @Test
  void shouldMergeStoredSketchesWithFreshOnes() throws IOException {
    Table fresh =
        rollUp(FILES.catalog().require("events").spec().schema(), FILES.lines("events.jsonl"))
            .snapshot();
    assertGivesTheFrozenReply(fresh);
    String distinct =
        "aggregations:[{type:'thetaSketch', name:'theta', fieldName:'theta', size:16}, {type:'HLLSketchMerge', name:'hll', fieldName:'hll', lgK:7}]";
    assertThat(groups(distinct, List.of(fresh, open(FILES.bytes("segment.bin")))))
        .isEqualTo(groups(distinct, List.of(fresh)));
  }

  @Test
  void shouldFoldVersionOneCatalogRecords() throws IOException {
    Datasource datasource = FILES.catalog().require("events");
    assertThat(datasource.streams().values())
        .containsExactly(
            new StreamState(
                new StreamId(NOON, "topic-id", 0),
                0,
                63,
                63,
                Ledger.of(60, 1, 2, 0),
                List.of(),
                List.of()),
            new StreamState(
                new StreamId(NOON, "topic-id", 1), 5, 5, 5, Ledger.ZERO, List.of(), List.of()));
    PublishedSegment segment = datasource.timeline().segments().iterator().next();
    assertThat(
            SegmentReader.open(
                    ByteBuffer.wrap(FILES.bytes(segment.file())), segment.file(), segment.summary())
                .table()
                .span())
        .isEqualTo(segment.summary().span());
  }

  private static void assertGivesTheFrozenReply(Table table) throws IOException {
    assertThat(answer(Json.parse(FILES.bytes("query.json")), List.of(table)))
        .isEqualTo(Json.parse(FILES.bytes("reply.json")));
  }
}
