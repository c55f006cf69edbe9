package dev.henge.predicate;

import com.google.re2j.Pattern;
import dev.henge.text.Utf8;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Text in which a regular expression finds a match. RE2 is slow to start, so most text is ruled out
 * without it.
 */
public final class RegexMatch implements ValuePredicate {
  private final Pattern pattern;
  private final Contains required;

  public RegexMatch(Pattern pattern) {
    this.pattern = pattern;
    required = Contains.all(requiredLiterals(pattern.pattern()));
  }

  @Override
  public boolean matches(Utf8 text) {
    return required.matches(text) && pattern.matcher(text.toString()).find();
  }

  /**
   * Runs of plain ASCII that every match must hold. Whatever is not plainly such a run is passed
   * over.
   */
  static List<String> requiredLiterals(String regex) {
    // Alternatives, flags, quoted stretches and named classes could each hide or change a run.
    if (regex.contains("|")
        || regex.contains("(?")
        || regex.contains("[:")
        || regex.matches("(?s).*\\\\[QpPx0-9].*")) {
      return List.of();
    }
    List<String> runs = new ArrayList<>();
    StringBuilder run = new StringBuilder();
    int depth = 0;
    for (int i = 0; i < regex.length(); i++) {
      char c = regex.charAt(i);
      boolean isOptional = i + 1 < regex.length() && "*?{".indexOf(regex.charAt(i + 1)) >= 0;
      if (depth == 0 && c < 0x80 && "\\.+*?()[]{}^$".indexOf(c) < 0 && !isOptional) {
        run.append(c);
        continue;
      }
      runs.add(run.toString());
      run.setLength(0);
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      i = c == '\\' ? i + 1 : c == '[' ? endOfClass(regex, i) : c == '{' ? endOfCount(regex, i) : i;
    }
    runs.add(run.toString());
    return runs.stream()
        .filter(literal -> !literal.isEmpty())
        .sorted(Comparator.comparing(String::length).reversed())
        .toList();
  }

  private static int endOfClass(String regex, int start) {
    int i = regex.startsWith("^", start + 1) ? start + 2 : start + 1;
    do { // the first character is a member even if it is a bracket
      i += regex.charAt(i) == '\\' ? 2 : 1;
    } while (regex.charAt(i) != ']');
    return i;
  }

  private static int endOfCount(String regex, int start) {
    int i = start;
    while (i + 1 < regex.length() && "0123456789,".indexOf(regex.charAt(i + 1)) >= 0) {
      i++;
    }
    return i;
  }
}
