package dev.henge.streams.store;

import dev.henge.catalog.LiveRows;

/** The interactive query for a stream's rows from exactly a watermark on. */
public record LiveRowsQuery(long watermark)
    implements org.apache.kafka.streams.query.Query<LiveRows.Answer> {}
