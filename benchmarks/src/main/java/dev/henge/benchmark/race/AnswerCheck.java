package dev.henge.benchmark.race;

import dev.henge.benchmark.answer.Answer;
import dev.henge.benchmark.answer.Comparison;
import dev.henge.benchmark.answer.Tolerance;
import dev.henge.benchmark.contender.Contender;
import dev.henge.benchmark.harness.BenchFailure;
import dev.henge.benchmark.harness.Progress;
import dev.henge.benchmark.workload.DashboardQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Makes sure that the contenders agree, since the time of a wrong answer means nothing. */
public final class AnswerCheck {
  private AnswerCheck() {}

  /**
   * Compares each answer with that of the first contender that can give one, and fails on the first
   * difference.
   *
   * @param contenders the most trusted first
   * @return a sentence for each answer that was held to less than equality
   */
  public static List<String> run(List<Contender> contenders, List<DashboardQuery> queries) {
    Progress.say("Checking the answers...");
    List<String> caveats = new ArrayList<>();
    for (DashboardQuery query : queries) {
      List<Contender> able =
          contenders.stream().filter(contender -> contender.canAnswer(query)).toList();
      Contender reference = able.get(0);
      Answer expected = reference.answer(query);
      if (able.size() == 1) {
        caveats.add(
            "`%s` is unchecked: only %s can answer it.".formatted(query.name(), reference.name()));
      }
      for (Contender contender : able.subList(1, able.size())) {
        compare(query, reference, expected, contender).ifPresent(caveats::add);
      }
    }
    return caveats;
  }

  private static Optional<String> compare(
      DashboardQuery query, Contender reference, Answer expected, Contender contender) {
    Answer actual = contender.answer(query);
    Optional<String> difference = Comparison.firstDifference(expected, actual);
    if (difference.isEmpty()) {
      return Optional.empty();
    }
    String disagreement =
        "%s disagrees with %s on %s".formatted(contender.name(), reference.name(), query.name());
    if (!query.dependsOnRollup() || contender.storedRows() == reference.storedRows()) {
      throw new BenchFailure(disagreement + ": " + difference.get());
    }

    Tolerance tolerance = Tolerance.forSurplusRows(contender.storedRows(), reference.storedRows());
    Optional<String> excess =
        Comparison.firstDifferenceBeyond(tolerance, query.rankedBy(), expected, actual);
    if (excess.isPresent()) {
      throw new BenchFailure(
          "%s, by more than %s: %s".formatted(disagreement, tolerance, excess.get()));
    }
    return Optional.of(
        String.format(
            Locale.ROOT,
            "`%s` depends on rollup, and %s stores %,d rows to %s's %,d: each value agrees within %s.",
            query.name(),
            contender.name(),
            contender.storedRows(),
            reference.name(),
            reference.storedRows(),
            tolerance));
  }
}
