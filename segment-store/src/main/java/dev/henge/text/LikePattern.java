package dev.henge.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.ints.IntArrayList;

/** SQL's LIKE, matched on UTF-8 bytes. */
public final class LikePattern {
  private static final int ANY_TEXT = 256;
  private static final int ANY_CHARACTER = 257;

  private final int[] steps;

  /** {@code escape} is the code point that makes the next one literal, or -1. */
  public LikePattern(String pattern, int escape) {
    IntArrayList parsed = new IntArrayList();
    boolean isEscaped = false;
    for (int point : pattern.codePoints().toArray()) {
      if (!isEscaped && point == escape) {
        isEscaped = true;
      } else if (!isEscaped && (point == '%' || point == '_')) {
        parsed.add(point == '%' ? ANY_TEXT : ANY_CHARACTER);
      } else {
        isEscaped = false;
        for (byte literal : Character.toString(point).getBytes(UTF_8)) {
          parsed.add(literal);
        }
      }
    }
    steps = parsed.toIntArray();
  }

  /**
   * On a mismatch only the latest % takes more text: whatever an earlier one could take, it can
   * too.
   */
  public boolean matches(Utf8 text) {
    byte[] bytes = text.bytes();
    int step = 0;
    int retryStep = -1;
    int retryAt = 0;
    for (int at = 0; at < text.length(); ) {
      if (step < steps.length && steps[step] == ANY_TEXT) {
        retryStep = ++step;
        retryAt = at;
      } else if (step < steps.length
          && (steps[step] == ANY_CHARACTER || steps[step] == bytes[at])) {
        at = steps[step++] == ANY_CHARACTER ? afterCharacter(text, at) : at + 1;
      } else if (retryStep >= 0) {
        step = retryStep;
        retryAt = afterCharacter(text, retryAt);
        at = retryAt;
      } else {
        return false;
      }
    }
    while (step < steps.length && steps[step] == ANY_TEXT) {
      step++;
    }
    return step == steps.length;
  }

  private static int afterCharacter(Utf8 text, int at) {
    int next = at + 1;
    while (next < text.length() && (text.bytes()[next] & 0xc0) == 0x80) {
      next++;
    }
    return next;
  }
}
