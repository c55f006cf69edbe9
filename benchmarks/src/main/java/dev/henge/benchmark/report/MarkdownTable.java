package dev.henge.benchmark.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table of names and figures, padded so that it also reads well in a terminal. */
public final class MarkdownTable {
  private final List<List<String>> rows = new ArrayList<>();

  public MarkdownTable(List<String> headings) {
    rows.add(headings);
  }

  /** A figure with thousands separators, or an empty cell. */
  public static String figure(OptionalDouble value, int decimals) {
    return value.isPresent() ? figure(value.getAsDouble(), decimals) : "";
  }

  public static String figure(Optional<Double> value, int decimals) {
    return value.map(present -> figure(present, decimals)).orElse("");
  }

  public static String figure(double value, int decimals) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }

  public void add(List<String> cells) {
    rows.add(cells);
  }

  /** Adds a row, and returns its cells with their headings. */
  public String addAndDescribe(List<String> cells) {
    add(cells);
    return IntStream.range(0, cells.size())
        .filter(column -> !cells.get(column).isEmpty())
        .mapToObj(column -> rows.get(0).get(column) + ": " + cells.get(column))
        .collect(Collectors.joining("; "));
  }

  @Override
  public String toString() {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toArray();
    List<String> rule =
        IntStream.range(0, widths.length)
            .mapToObj(column -> "-".repeat(widths[column] - 1) + (column == 0 ? "-" : ":"))
            .toList();
    StringBuilder text = new StringBuilder(line(rows.get(0), widths)).append(line(rule, widths));
    rows.stream().skip(1).forEach(row -> text.append(line(row, widths)));
    return text.toString();
  }

  private static String line(List<String> cells, int[] widths) {
    StringBuilder line = new StringBuilder("|");
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(widths[column] - cell.length());
      line.append(' ').append(column == 0 ? cell + padding : padding + cell).append(" |");
    }
    return line.append('\n').toString();
  }
}
