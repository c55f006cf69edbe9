package dev.henge.event;

import org.joda.time.chrono.ISOChronology;

/**
 * Reads {@code 2026-01-15T12:00:00.250+05:30}, with or without its fraction and offset, straight
 * from bytes. Nearly every event's time has this form; a general parser takes the others.
 */
final class CommonIsoTime {
  static final long OTHER_FORM = Long.MIN_VALUE;
  private static final int SECONDS_END = 19;

  private CommonIsoTime() {}

  /**
   * Returns epoch milliseconds, or {@link #OTHER_FORM}.
   *
   * @throws IllegalArgumentException if the form is right and there is no such date or time
   */
  static long parse(byte[] text, int length) {
    if (length < SECONDS_END
        || text[4] != '-'
        || text[7] != '-'
        || (text[10] != 'T' && text[10] != ' ')
        || text[13] != ':'
        || text[16] != ':') {
      return OTHER_FORM;
    }
    int at = SECONDS_END;
    int millis = 0;
    if (at + 1 < length && text[at] == '.' && digits(text, at + 1, 1) >= 0) {
      at++;
      for (int weight = 100; at < length && digits(text, at, 1) >= 0; at++, weight /= 10) {
        millis += weight * (text[at] - '0');
      }
    }
    int offsetMinutes = 0;
    if (length - at == 6 && (text[at] == '+' || text[at] == '-') && text[at + 3] == ':') {
      int hours = digits(text, at + 1, 2);
      int minutes = digits(text, at + 4, 2);
      if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) {
        return OTHER_FORM;
      }
      offsetMinutes = (text[at] == '-' ? -1 : 1) * (hours * 60 + minutes);
    } else if (at != length && (length - at != 1 || text[at] != 'Z')) {
      return OTHER_FORM;
    }
    int year = digits(text, 0, 4);
    if (year < 0) {
      return OTHER_FORM;
    }
    return ISOChronology.getInstanceUTC()
            .getDateTimeMillis(
                year,
                digits(text, 5, 2),
                digits(text, 8, 2),
                digits(text, 11, 2),
                digits(text, 14, 2),
                digits(text, 17, 2),
                millis)
        - offsetMinutes * 60_000L;
  }

  /** Returns -1 unless all are digits. */
  private static int digits(byte[] text, int start, int count) {
    int value = 0;
    for (int i = start; i < start + count; i++) {
      if (text[i] < '0' || text[i] > '9') {
        return -1;
      }
      value = value * 10 + text[i] - '0';
    }
    return value;
  }
}
