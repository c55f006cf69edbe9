package dev.henge.event;

import static java.util.Objects.requireNonNull;

import dev.henge.spec.TimestampSpec;
import dev.henge.text.Numerals;
import dev.henge.text.Utf8;
import dev.henge.time.Timestamps;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** Reads an event's time in the format that its spec names. */
final class TimestampReader {
  private final TimestampSpec spec;
  private final String wanted;

  TimestampReader(TimestampSpec spec) {
    this.spec = spec;
    this.wanted =
        spec.pattern() != null
            ? "a time in the spec's pattern"
            : "a time in the format " + spec.format().name().toLowerCase(Locale.ROOT);
  }

  long read(Value value) throws RejectedEventException {
    if (value.isBlank()) {
      return spec.missingValue().orElseThrow(() -> value.unreadable(wanted));
    }
    if (value.kind() != Value.Kind.TEXT
        && value.kind() != Value.Kind.LONG
        && value.kind() != Value.Kind.DOUBLE) {
      throw value.unreadable(wanted);
    }
    try {
      return switch (spec.format()) {
        case AUTO ->
            value.kind() != Value.Kind.TEXT || value.plainLong() != Numerals.NOT_PLAIN
                ? epoch(value, 1, 1)
                : iso(value.asText());
        case ISO -> iso(value.asText());
        case POSIX, RUBY -> epoch(value, 1_000, 1);
        case MILLIS -> epoch(value, 1, 1);
        case MICRO -> epoch(value, 1, 1_000);
        case NANO -> epoch(value, 1, 1_000_000);
        case PATTERN ->
            requireNonNull(spec.pattern()).parseMillis(value.asText().toString().strip());
      };
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw value.unreadable(wanted);
    }
  }

  private long epoch(Value value, long multiplier, long divisor) throws RejectedEventException {
    long plain = value.plainLong();
    if (plain != Numerals.NOT_PLAIN) {
      return Math.floorDiv(Math.multiplyExact(plain, multiplier), divisor);
    }
    return value
        .asDecimal(wanted)
        .multiply(BigDecimal.valueOf(multiplier))
        .divide(BigDecimal.valueOf(divisor), 0, RoundingMode.FLOOR)
        .longValueExact();
  }

  private static long iso(Utf8 text) {
    long millis = CommonIsoTime.parse(text.bytes(), text.length());
    return millis != CommonIsoTime.OTHER_FORM ? millis : Timestamps.parse(text.toString());
  }
}
