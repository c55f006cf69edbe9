package dev.henge.event;

import static java.util.Objects.requireNonNull;

import dev.henge.spec.DataSchema;
import dev.henge.time.Timestamps;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns records into events for one schema. It belongs to one thread. */
public final class EventDecoder {
  private static final long EARLIEST_MILLIS = Timestamps.parse("1900");
  private static final long FURTHEST_AHEAD_MILLIS = Duration.ofDays(366).toMillis();

  private final Event event;
  private final Value time;
  private final JsonEventReader reader;
  private final TimestampReader timestamps;

  public EventDecoder(DataSchema schema) {
    event = new Event(schema);
    time = requireNonNull(event.find(schema.timestamp().column()));
    reader = new JsonEventReader(event);
    timestamps = new TimestampReader(schema.timestamp());
  }

  /** Returns an event that is valid until the next call, or null if the record is blank. */
  public @Nullable Event decode(byte[] record, long nowMillis) throws RejectedEventException {
    event.clear();
    if (!reader.read(record)) {
      return null;
    }
    long millis = timestamps.read(time);
    // A wrong unit would otherwise open a time chunk for every event.
    if (millis < EARLIEST_MILLIS || millis > nowMillis + FURTHEST_AHEAD_MILLIS) {
      throw time.unreadable("a time between 1900 and a year from now");
    }
    event.setTime(millis);
    return event;
  }
}
