package dev.henge.event;

import dev.henge.column.ValueType;
import dev.henge.error.HengeException;
import dev.henge.text.Numerals;
import dev.henge.text.Utf8;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One field of the current event. It is overwritten by the next, so that decoding allocates
 * nothing.
 */
public final class Value {
  /** The shapes that a field can have. {@code NESTED} is an object, or a list inside a list. */
  public enum Kind {
    NULL,
    LONG,
    DOUBLE,
    BOOLEAN,
    TEXT,
    LIST,
    NESTED
  }

  private static final Utf8 TRUE = Utf8.of("true");
  private static final Utf8 FALSE = Utf8.of("false");

  private final String field;
  private final Utf8 text = new Utf8();
  private final List<Value> elements = new ArrayList<>();
  private Kind kind = Kind.NULL;
  private long cell;
  private int size;

  Value(String field) {
    this.field = field;
  }

  public Kind kind() {
    return kind;
  }

  /** A list's length; anything else counts as a list of itself. */
  public int size() {
    return kind == Kind.LIST ? size : 1;
  }

  public Value element(int index) {
    return kind == Kind.LIST ? elements.get(index) : this;
  }

  /** Whether there is no number here: null, or the empty text that forms send for one. */
  public boolean isBlank() {
    return kind == Kind.NULL || (kind == Kind.TEXT && text.length() == 0);
  }

  /** A single value other than null, as text. */
  public Utf8 asText() throws RejectedEventException {
    return switch (kind) {
      case TEXT -> text;
      case LONG -> text.set(cell);
      case DOUBLE -> text.set(Double.toString(Double.longBitsToDouble(cell)));
      case BOOLEAN -> cell == 0 ? FALSE : TRUE;
      case NULL, LIST, NESTED -> throw unreadable("a string");
    };
  }

  /**
   * A number that is not blank, as a cell of a column of that type. Nothing is rounded to fit a
   * long.
   */
  public long asCell(ValueType type) throws RejectedEventException {
    if (type == ValueType.LONG) {
      return asLong();
    }
    double value = asDouble();
    if (Double.isInfinite(type == ValueType.FLOAT ? (float) value : value)) {
      throw unreadable("a finite " + type.name().toLowerCase(Locale.ROOT));
    }
    return Double.doubleToRawLongBits(value);
  }

  /** A number that is not blank, exactly. */
  BigDecimal asDecimal(String wanted) throws RejectedEventException {
    BigDecimal value =
        kind == Kind.LIST || kind == Kind.NESTED ? null : Numerals.parse(asText().toString());
    if (value == null) {
      throw unreadable(wanted);
    }
    return value;
  }

  /**
   * The value if it is a whole number that is cheap to read, or else {@link Numerals#NOT_PLAIN}.
   */
  long plainLong() {
    return switch (kind) {
      case LONG, BOOLEAN -> cell;
      case TEXT -> Numerals.plainLong(text);
      case DOUBLE -> {
        double value = Double.longBitsToDouble(cell);
        yield Math.abs(value) < 0x1p53 && value == Math.rint(value)
            ? (long) value
            : Numerals.NOT_PLAIN;
      }
      case NULL, LIST, NESTED -> Numerals.NOT_PLAIN;
    };
  }

  private long asLong() throws RejectedEventException {
    long plain = plainLong();
    if (plain != Numerals.NOT_PLAIN) {
      return plain;
    }
    BigDecimal value = asDecimal("a long");
    // A double that is not plain has a fraction, or is so large that it has lost digits.
    if (kind == Kind.DOUBLE || !Numerals.isLong(value)) {
      throw unreadable("a long");
    }
    return value.longValue();
  }

  private double asDouble() throws RejectedEventException {
    if (kind == Kind.DOUBLE) {
      return Double.longBitsToDouble(cell);
    }
    long plain = plainLong();
    return plain != Numerals.NOT_PLAIN ? (double) plain : asDecimal("a number").doubleValue();
  }

  /** The reason for rejecting an event in which this value should have been {@code wanted}. */
  public RejectedEventException unreadable(String wanted) {
    String found =
        switch (kind) {
          case NULL -> "missing";
          case LIST -> "a list";
          case NESTED -> "nested";
          case TEXT -> HengeException.quote(text.toString());
          case LONG -> Long.toString(cell);
          case DOUBLE -> Double.toString(Double.longBitsToDouble(cell));
          case BOOLEAN -> Boolean.toString(cell != 0);
        };
    return new RejectedEventException(
        "Field %s must be %s, but is %s.".formatted(HengeException.quote(field), wanted, found));
  }

  void set(Kind newKind, long newCell) {
    kind = newKind;
    cell = newCell;
    size = 0;
  }

  void setText(char[] chars, int offset, int length) {
    kind = Kind.TEXT;
    text.set(chars, offset, length);
  }

  /** Lengthens a list, and returns the new element to be set. */
  Value append() {
    if (size == elements.size()) {
      elements.add(new Value(field));
    }
    return elements.get(size++);
  }
}
