package dev.henge.engine;

import dev.henge.aggregator.Aggregator;
import dev.henge.column.Column;
import dev.henge.expression.Binder;
import dev.henge.filter.DimensionSpec;
import dev.henge.query.Query;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A grouping's inputs, as columns of one table.
 *
 * @param dimensions each absent if it is null throughout
 */
record BoundTable(Selection selection, List<Measure> measures, List<@Nullable Column> dimensions) {
  static BoundTable of(
      Selection selection,
      Query.Scope scope,
      List<DimensionSpec> dimensions,
      List<Aggregator> aggregators,
      QueryBudget budget) {
    Binder binder = selection.binder(scope, budget);
    RowMatchers matchers = new RowMatchers(selection.table(), binder, budget);
    return new BoundTable(
        selection,
        aggregators.stream()
            .map(aggregator -> Measure.bind(aggregator, selection.table(), binder, matchers))
            .toList(),
        dimensions.stream()
            .<@Nullable Column>map(dimension -> binder.plain(dimension.input()))
            .toList());
  }
}
