package dev.henge.rollup;

import dev.henge.aggregator.Fold;
import dev.henge.column.Column;
import dev.henge.event.Event;
import dev.henge.event.RejectedEventException;
import dev.henge.expression.Expression;
import java.util.List;

/**
 * A metric of a rollup table. An event is first prepared by every metric, which may reject it, and
 * only then applied, so that a rejected event leaves no trace in any row.
 */
sealed interface LiveMetric permits LiveCount, LiveReduction, LiveEdge, LiveSketch {
  static LiveMetric of(Fold fold, List<String> inputFields, Storage storage) {
    if (!(fold instanceof Fold.OfField folded)) {
      return new LiveCount(storage);
    }
    int input = inputFields.indexOf(((Expression.Identifier) folded.input()).name());
    if (fold instanceof Fold.Reduce reduce) {
      return new LiveReduction(reduce, input, storage);
    }
    if (fold instanceof Fold.Edge edge) {
      return new LiveEdge(edge, input, storage);
    }
    return new LiveSketch((Fold.Sketched) fold, input, storage);
  }

  /** Reads the event's input, and returns whether there is anything to apply. */
  boolean prepare(Event event) throws RejectedEventException;

  /** Starts a row afresh, with the prepared input or else with nothing. */
  void open(int row, boolean isPrepared);

  void apply(int row);

  Column snapshot();
}
