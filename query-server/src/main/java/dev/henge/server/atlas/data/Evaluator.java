package dev.henge.server.atlas.data;

import dev.henge.engine.QueryBudget;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.server.atlas.language.Complexity;
import dev.henge.server.atlas.language.Formula;
import dev.henge.server.atlas.language.TagQuery;
import dev.henge.server.atlas.series.Arithmetic;
import dev.henge.server.atlas.series.Grid;
import dev.henge.server.atlas.series.Line;
import dev.henge.time.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Computes the lines of one request's formulas. */
public final class Evaluator {
  private static final int MAX_WORKED_POINTS = 20_000_000;
  private static final int MAX_WORKED_LINES = 200_000;

  private final QueryBudget budget;
  private final Fetcher fetcher;
  private final Grid grid;
  private long workedLines;

  /** {@code gridFor} is given a step that suits all of the metrics that the formulas read. */
  public Evaluator(
      Database database, List<Formula> formulas, Interval range, LongFunction<Grid> gridFor) {
    budget = database.budget();
    fetcher = new Fetcher(database);
    List<Formula.Fetch> fetches = formulas.stream().flatMap(Formula::fetches).distinct().toList();
    grid = gridFor.apply(fetcher.commonStep(fetches, range));
  }

  public Grid grid() {
    return grid;
  }

  public List<String> notices() {
    return fetcher.notices();
  }

  public List<Line> lines(Formula formula) {
    budget.deadline().check("computing lines");
    List<Line> lines = compute(formula);
    workedLines += lines.size();
    Complexity.limit(workedLines, MAX_WORKED_LINES, "lines over all of its operators");
    Complexity.limit(
        workedLines * grid.points(), MAX_WORKED_POINTS, "points over all of its operators");
    budget.spend((long) Double.BYTES * lines.size() * grid.points());
    return lines;
  }

  private List<Line> compute(Formula formula) {
    if (formula instanceof Formula.Fetch fetch) {
      return fetcher.lines(fetch, grid);
    }
    if (formula instanceof Formula.Level level) {
      String name = Double.toString(level.value());
      return List.of(
          new Line(Map.of(TagQuery.NAME, name), name, Line.flat(level.value(), grid.points())));
    }
    if (formula instanceof Formula.Transformed step) {
      return lines(step.input()).stream()
          .map(
              line ->
                  new Line(
                      line.tags(),
                      step.name() + "(" + line.label() + step.arguments() + ")",
                      step.transform().apply(line.values(), grid)))
          .toList();
    }
    if (formula instanceof Formula.Paired paired) {
      return pair(paired);
    }
    if (formula instanceof Formula.Reduced reduced) {
      return reduce(reduced);
    }
    if (formula instanceof Formula.Filtered filtered) {
      return filter(filtered);
    }
    if (formula instanceof Formula.Ranked ranked) {
      return rank(ranked);
    }
    throw new HengeException(
        ErrorCode.INVALID_INPUT,
        ":stat-%s belongs in the condition of a :filter."
            .formatted(((Formula.FilteredStatistic) formula).statistic().word()));
  }

  private List<Line> pair(Formula.Paired paired) {
    boolean leftLeads = paired.left().keys().size() == paired.keys().size();
    Function<Line, @Nullable Line> partners = matcher(leftLeads ? paired.right() : paired.left());
    List<Line> lines = new ArrayList<>();
    for (Line line : lines(leftLeads ? paired.left() : paired.right())) {
      Line partner = partners.apply(line);
      if (partner != null) {
        lines.add(
            paired
                .operator()
                .apply(leftLeads ? line : partner, leftLeads ? partner : line, line.tags()));
      }
    }
    return lines;
  }

  /** Finds the line of a formula that agrees with another line on all of that formula's keys. */
  private Function<Line, @Nullable Line> matcher(Formula formula) {
    List<String> keys = formula.keys();
    Map<List<String>, Line> byKeys = new HashMap<>();
    lines(formula).forEach(line -> byKeys.put(line.valuesOf(keys), line));
    return line -> byKeys.get(line.valuesOf(keys));
  }

  private List<Line> reduce(Formula.Reduced reduced) {
    List<String> keys = reduced.keys();
    List<String> dropped = new ArrayList<>(reduced.input().keys());
    dropped.removeAll(keys);
    Map<List<String>, List<Line>> groups = new LinkedHashMap<>();
    for (Line line : lines(reduced.input())) {
      groups.computeIfAbsent(line.valuesOf(keys), unused -> new ArrayList<>()).add(line);
    }
    if (groups.isEmpty() && keys.isEmpty()) {
      return List.of(Line.noData(Map.of(), grid.points()));
    }
    List<Line> lines = new ArrayList<>();
    for (List<Line> group : groups.values()) {
      Map<String, String> tags = new TreeMap<>(group.get(0).tags());
      dropped.forEach(tags::remove);
      String label =
          keys.isEmpty()
              ? reduced.aggregate().word() + "(" + Line.label(tags) + ")"
              : Line.groupLabel(keys, tags);
      lines.add(new Line(tags, label, reduced.aggregate().across(group, grid.points())));
    }
    return lines;
  }

  private List<Line> filter(Formula.Filtered filtered) {
    Function<Line, @Nullable Line> conditions = matcher(filtered.condition());
    return lines(filtered.input()).stream()
        .filter(
            line -> {
              Line condition = conditions.apply(line);
              return condition != null
                  && Arrays.stream(condition.values()).anyMatch(Arithmetic::isTrue);
            })
        .toList();
  }

  private List<Line> rank(Formula.Ranked ranked) {
    List<Line> all = ranked.statistic().sort(lines(ranked.input()), line -> line, ranked.isTop());
    List<Line> kept = new ArrayList<>(all.subList(0, Math.min(ranked.count(), all.size())));
    List<Line> rest = all.subList(kept.size(), all.size());
    if (ranked.others() != null && !rest.isEmpty()) {
      Map<String, String> tags = new TreeMap<>(rest.get(0).tags());
      ranked.keys().forEach(key -> tags.put(key, "--others--"));
      kept.add(
          new Line(
              tags,
              Line.groupLabel(ranked.keys(), tags),
              ranked.others().across(rest, grid.points())));
    }
    return kept;
  }
}
