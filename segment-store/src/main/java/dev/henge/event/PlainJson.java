package dev.henge.event;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.henge.text.Numerals;
import dev.henge.text.Utf8;
import dev.henge.text.Words;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual record, one object of standard JSON, several times faster than a general parser:
 * it expects the members in the order of the last record, and looks at eight bytes at a time. It
 * reports no errors. Whatever is wrong or rare it declines, for {@link JsonReader} to read.
 *
 * <p>Methods take a position and return the one after what they have read, or {@link #DECLINED}.
 * That position and the record's end hold zeros, which nothing accepts, so no caller need check.
 */
final class PlainJson {
  private static final int DECLINED = 0;
  private static final int START = Long.BYTES;
  private static final int PADDING = 3 * Long.BYTES;
  private static final int MAX_BYTES = 128 * 1024;
  private static final int MAX_DEPTH = 32;
  private static final int MAX_NUMBER_LENGTH = 40;
  private static final int LONG_DIGITS = 18;
  private static final double[] POWERS_OF_TEN =
      DoubleStream.iterate(1, power -> 10 * power).limit(Numerals.EXACT_DIGITS).toArray();

  private static final long ONES = 0x0101010101010101L;
  private static final long TRUE = Words.get(Utf8.of("true").bytes(), 0);
  private static final long FALSE = Words.get(Utf8.of("false").bytes(), 0);
  private static final long NULL = Words.get(Utf8.of("null").bytes(), 0);

  private final Value unwanted = new Value("");
  private final Utf8 name = new Utf8();
  private final char[] digits = new char[MAX_NUMBER_LENGTH];
  private byte[] bytes = {};

  /** Fills the values and returns true, or else leaves them in any state. */
  boolean read(byte[] record, int from, int to, Place root) {
    int end = START + to - from;
    if (end > MAX_BYTES || record[from] != '{' || root.isPositional()) {
      return false;
    }
    if (bytes.length < end + PADDING) {
      bytes = new byte[2 * end + PADDING];
    }
    System.arraycopy(record, from, bytes, START, to - from);
    bytes[end] = 0;
    return value(START, root, 0) == end;
  }

  private int value(int at, @Nullable Place place, int depth) {
    if (place != null && place.needsTree()) {
      return DECLINED;
    }
    Value target = place == null ? null : place.target();
    if (!opensStructure(at)) {
      return scalar(at, target == null ? unwanted : target);
    }
    if (depth == MAX_DEPTH || (place != null && place.wantsWhole())) {
      return DECLINED;
    }
    if (bytes[at] == '[') {
      return array(at, place, depth + 1);
    }
    if (target != null) {
      target.set(Value.Kind.NESTED, 0);
    }
    return place == null || target != null
        ? skipObject(at, depth + 1)
        : object(at, place, depth + 1);
  }

  private boolean opensStructure(int at) {
    return bytes[at] == '{' || bytes[at] == '[';
  }

  private int object(int start, Place place, int depth) {
    MemberLeads leads = place.leads();
    MemberLeads.Lead previous = leads.opening;
    for (int at = start; ; ) {
      MemberLeads.Lead lead = previous.next;
      if (lead == null || !lead.isAt(bytes, at)) {
        int closing = space(at == start ? at + 1 : at);
        if (bytes[closing] == '}') {
          return closing + 1;
        }
        int end = lead(at, at == start);
        lead = end == DECLINED ? null : leads.find(bytes, at, end, name);
        if (lead == null) {
          return DECLINED;
        }
        previous.next = lead;
      }
      at = value(space(at + lead.length), lead.place, depth);
      previous = lead;
    }
  }

  private int skipObject(int start, int depth) {
    for (int at = start; at != DECLINED; at = value(lead(at, at == start), null, depth)) {
      int closing = space(at == start ? at + 1 : at);
      if (bytes[closing] == '}') {
        return closing + 1;
      }
    }
    return DECLINED;
  }

  /** Reads all that comes before a member's value, and keeps its name. */
  private int lead(int start, boolean isFirst) {
    int at = after(isFirst ? '{' : ',', start);
    return bytes[at] == '"' ? after(':', string(at, name)) : DECLINED;
  }

  private int array(int start, @Nullable Place place, int depth) {
    Value list = place == null ? null : place.target();
    if (list != null) {
      list.set(Value.Kind.LIST, 0);
    }
    int at = space(start + 1);
    for (int index = 0; at != DECLINED && bytes[at] != ']'; index++) {
      at = index == 0 ? at : after(',', at);
      if (list == null) {
        at = value(at, place == null ? null : place.element(index), depth);
      } else {
        at = opensStructure(at) ? DECLINED : scalar(at, list.append());
      }
      at = space(at);
    }
    return at == DECLINED ? DECLINED : at + 1;
  }

  private int scalar(int at, Value target) {
    byte first = bytes[at];
    if (first == '"') {
      return string(at, target.setText());
    }
    if (first <= '9') {
      return number(at, target);
    }
    long word = Words.get(bytes, at);
    boolean isFalse = (word & Words.mask(5)) == FALSE;
    if (isFalse || (word & Words.mask(4)) == TRUE) {
      target.set(Value.Kind.BOOLEAN, isFalse ? 0 : 1);
      return at + (isFalse ? 5 : 4);
    }
    target.setNull();
    return (word & Words.mask(4)) == NULL ? at + 4 : DECLINED;
  }

  private int string(int quote, Utf8 text) {
    int start = quote + 1;
    int end = plainEnd(start);
    if (bytes[end] != '"') {
      return unusualString(start, text);
    }
    byte[] target = text.resize(end - start);
    if (end - start <= 2 * Long.BYTES) {
      Words.set(target, 0, Words.get(bytes, start));
      Words.set(target, Long.BYTES, Words.get(bytes, start + Long.BYTES));
    } else {
      System.arraycopy(bytes, start, target, 0, end - start);
    }
    return end + 1;
  }

  /** Finds the next quote, backslash, control character or byte beyond ASCII. */
  private int plainEnd(int start) {
    for (int at = start; ; at += Long.BYTES) {
      long word = Words.get(bytes, at);
      long stops =
          (word
                  | (word - ' ' * ONES)
                  | ((word ^ '"' * ONES) - ONES)
                  | ((word ^ '\\' * ONES) - ONES))
              & (ONES << 7);
      if (stops != 0) {
        return at + (Long.numberOfTrailingZeros(stops) >>> 3);
      }
    }
  }

  /** Reads UTF-8 and the escapes of one letter. */
  private int unusualString(int start, Utf8 text) {
    int end = start;
    int escapes = 0;
    for (; bytes[end] != '"'; end = bytes[end + 1] < 0 ? end + 1 : plainEnd(end + 1)) {
      if (bytes[end] == '\\' && unescaped(bytes[end + 1]) != 0) {
        escapes++;
        end++;
      } else if (bytes[end] >= 0) {
        return DECLINED;
      }
    }
    byte[] target = text.resize(end - start - escapes);
    for (int at = start, length = 0; at < end; at++) {
      target[length++] = bytes[at] == '\\' ? unescaped(bytes[++at]) : bytes[at];
    }
    return text.isWellFormed() ? end + 1 : DECLINED;
  }

  private static byte unescaped(byte letter) {
    return switch (letter) {
      case '"', '\\', '/' -> letter;
      case 'n' -> '\n';
      case 't' -> '\t';
      case 'r' -> '\r';
      default -> 0;
    };
  }

  private int number(int start, Value target) {
    boolean isNegative = bytes[start] == '-';
    int first = isNegative ? start + 1 : start;
    long whole = 0;
    int point = 0;
    int at = first;
    for (; isDigit(at) || (bytes[at] == '.' && point == 0); at++) {
      if (bytes[at] == '.') {
        point = at;
      } else {
        whole = 10 * whole + (bytes[at] - '0');
      }
    }
    if (!isDigit(first) || (bytes[first] == '0' && isDigit(first + 1)) || point == at - 1) {
      return DECLINED;
    }
    boolean hasExponent = (bytes[at] | ' ') == 'e';
    if (point == 0 && !hasExponent) {
      target.set(Value.Kind.LONG, isNegative ? -whole : whole);
      // One digit more may still fit, and has wrapped if it does not.
      return at - first <= LONG_DIGITS || (at - first == LONG_DIGITS + 1 && whole > 0)
          ? at
          : DECLINED;
    }
    if (hasExponent || at - first > Numerals.EXACT_DIGITS) {
      return longDouble(start, hasExponent ? exponent(at) : at, target);
    }
    double size = whole / POWERS_OF_TEN[at - point - 1];
    target.setDouble(isNegative ? -size : size, null);
    return at;
  }

  private int exponent(int letter) {
    int first = bytes[letter + 1] == '-' || bytes[letter + 1] == '+' ? letter + 2 : letter + 1;
    int at = first;
    while (isDigit(at)) {
      at++;
    }
    return at == first ? DECLINED : at;
  }

  private int longDouble(int start, int end, Value target) {
    if (end == DECLINED || end - start > digits.length) {
      return DECLINED;
    }
    for (int at = start; at < end; at++) {
      digits[at - start] = (char) bytes[at];
    }
    target.setDouble(NumberInput.parseDouble(digits, 0, end - start, true), null);
    return end;
  }

  private boolean isDigit(int at) {
    return (char) (bytes[at] - '0') <= 9;
  }

  /** Reads a mark and the white space around it. */
  private int after(char mark, int start) {
    int at = space(start);
    return bytes[at] == mark ? space(at + 1) : DECLINED;
  }

  private int space(int start) {
    int at = start;
    while (bytes[at] <= ' '
        && (bytes[at] == ' ' || bytes[at] == '\t' || Lines.isBreak(bytes[at]))) {
      at++;
    }
    return at;
  }
}
