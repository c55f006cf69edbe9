package dev.henge.text;

import java.math.BigDecimal;
import java.util.Comparator;

/** Druid's orders for strings. */
public enum TextOrdering implements Comparator<String> {
  /** By Unicode code point. */
  LEXICOGRAPHIC {
    @Override
    public int compare(String a, String b) {
      int shared = Math.min(a.length(), b.length());
      for (int i = 0; i < shared; i++) {
        if (a.charAt(i) != b.charAt(i)) {
          return Integer.compare(a.codePointAt(i), b.codePointAt(i));
        }
      }
      return Integer.compare(a.length(), b.length());
    }
  },
  /** By value, after everything that is not a number. */
  NUMERIC {
    @Override
    public int compare(String a, String b) {
      BigDecimal left = Numerals.parse(a);
      BigDecimal right = Numerals.parse(b);
      if (left == null && right == null) {
        return LEXICOGRAPHIC.compare(a, b);
      }
      return left == null ? -1 : right == null ? 1 : left.compareTo(right);
    }
  },
  STRLEN {
    @Override
    public int compare(String a, String b) {
      return a.length() == b.length()
          ? LEXICOGRAPHIC.compare(a, b)
          : Integer.compare(a.length(), b.length());
    }
  }
}
