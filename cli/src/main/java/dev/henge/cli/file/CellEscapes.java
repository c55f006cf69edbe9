package dev.henge.cli.file;

import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps other people's text from acting as a command to a terminal, or as a formula in a
 * spreadsheet. The CSV of {@code henge sql} has these escapes, and a load undoes them.
 */
public final class CellEscapes {
  /** Control characters, and those that reorder or break a line. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

  private static final Pattern ESCAPE = Pattern.compile("\\\\u(\\p{XDigit}{4})");

  /** Text that already has apostrophes gets one more, so that taking one away is always right. */
  private static final Pattern FORMULA = Pattern.compile("'*\\s*[=+\\-@]");

  private CellEscapes() {}

  /** Writes each unprintable character as JSON would. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(match -> "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
  }

  /** The text of a cell, before it is quoted. */
  public static String escape(String text) {
    String unambiguous = ESCAPE.matcher(text).replaceAll("\\\\u005cu$1");
    return (FORMULA.matcher(text).lookingAt() ? "'" : "") + printable(unambiguous);
  }

  static String unescape(String cell) {
    String text =
        cell.indexOf('\\') < 0 ? cell : ESCAPE.matcher(cell).replaceAll(CellEscapes::unescaped);
    return text.startsWith("'") && FORMULA.matcher(text).lookingAt() ? text.substring(1) : text;
  }

  private static String unescaped(MatchResult escape) {
    String character = Character.toString(HexFormat.fromHexDigits(escape.group(1)));
    boolean isOurs = character.equals("\\") || UNPRINTABLE.matcher(character).matches();
    return Matcher.quoteReplacement(isOurs ? character : escape.group());
  }
}
