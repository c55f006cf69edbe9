package dev.henge.merge;

import dev.henge.aggregator.Fold;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.ConstantCells;
import dev.henge.column.DerivedCells;
import dev.henge.column.NumericColumn;
import dev.henge.column.RowwiseCells;
import dev.henge.column.SketchColumn;
import dev.henge.column.SketchRows;
import dev.henge.column.StringColumn;
import dev.henge.column.TimedColumn;
import dev.henge.column.ValueType;
import dev.henge.sketch.SketchType;
import dev.henge.text.Dictionary;
import java.util.List;
import java.util.Objects;

/**
 * The columns of the output, which are computed from the inputs' as they are read. Each method
 * takes one column of every input.
 */
record MergedColumns(RowGroups groups) {
  /** Chooses the member whose value a row takes. */
  private interface Choice {
    long originOf(int row);
  }

  /** What all members of a row have in common. */
  Cells key(List<Cells> inputs) {
    return chosen(inputs, this::firstMember);
  }

  Column dimension(List<Column> inputs) {
    return chosenValues(inputs, this::firstMember);
  }

  /** The sum, least or greatest of the values that are not null. */
  NumericColumn reduced(List<NumericColumn> columns, Fold.Operation operation, ValueType type) {
    NumericColumn[] inputs = columns.toArray(NumericColumn[]::new);
    RowwiseCells totals =
        row -> {
          long total = 0;
          boolean isEmpty = true;
          for (int at = groups.start(row), end = groups.end(row); at < end; at++) {
            long origin = groups.member(at);
            NumericColumn column = inputs[Origin.input(origin)];
            if (!column.isNull(Origin.index(origin))) {
              long cell = column.cells().get(Origin.index(origin));
              total = isEmpty ? cell : operation.combine(type, total, cell);
              isEmpty = false;
            }
          }
          return total;
        };
    RowwiseCells nulls =
        row -> {
          for (int at = groups.start(row), end = groups.end(row); at < end; at++) {
            long origin = groups.member(at);
            if (!inputs[Origin.input(origin)].isNull(Origin.index(origin))) {
              return 0;
            }
          }
          return 1;
        };
    return new NumericColumn(
        type,
        type == ValueType.FLOAT ? new DerivedCells.Rounded(totals) : totals,
        hasNulls(columns) ? nulls : null);
  }

  /** Takes the member that a query would take, so that no answer changes. */
  TimedColumn edge(List<TimedColumn> columns, Fold.Edge edge) {
    TimedColumn[] inputs = columns.toArray(TimedColumn[]::new);
    Choice winner =
        row -> {
          int start = groups.start(row);
          long best = groups.member(start);
          for (int at = start + 1, end = groups.end(row); at < end; at++) {
            best = beats(inputs, edge, groups.member(at), best) ? groups.member(at) : best;
          }
          return best;
        };
    List<Column> times = columns.stream().<Column>map(TimedColumn::times).toList();
    List<Column> values = columns.stream().map(TimedColumn::values).toList();
    return new TimedColumn(
        (NumericColumn) chosenValues(times, winner), chosenValues(values, winner));
  }

  SketchColumn sketches(List<SketchRows> columns, SketchType type) {
    SketchRows[] inputs = columns.toArray(SketchRows[]::new);
    return new SketchColumn(
        type,
        (target, row) -> {
          for (int at = groups.start(row), end = groups.end(row); at < end; at++) {
            long origin = groups.member(at);
            inputs[Origin.input(origin)].addTo(target, Origin.index(origin));
          }
        });
  }

  private static boolean beats(TimedColumn[] inputs, Fold.Edge edge, long rival, long holder) {
    TimedColumn a = inputs[Origin.input(rival)];
    TimedColumn b = inputs[Origin.input(holder)];
    int rowA = Origin.index(rival);
    int rowB = Origin.index(holder);
    if (a.times().isNull(rowA) || b.times().isNull(rowB)) {
      return !a.times().isNull(rowA);
    }
    int order = Long.compare(a.times().cells().get(rowA), b.times().cells().get(rowB));
    if (order != 0) {
      return edge.prefers(order);
    }
    // The merged dictionary is sorted, so ids compare as their texts do.
    ValueType type = edge.type() == ValueType.STRING ? ValueType.LONG : edge.type();
    return edge.winsTie(
        isNull(a.values(), rowA),
        isNull(b.values(), rowB),
        type.compare(cellsOf(a.values()).get(rowA), cellsOf(b.values()).get(rowB)));
  }

  private long firstMember(int row) {
    return groups.member(groups.start(row));
  }

  private static Column chosenValues(List<Column> inputs, Choice choice) {
    Cells cells = chosen(inputs.stream().map(MergedColumns::cellsOf).toList(), choice);
    if (inputs.get(0) instanceof StringColumn strings) {
      return new StringColumn(strings.dictionary(), cells, strings.lists(), null);
    }
    List<NumericColumn> numbers = inputs.stream().map(NumericColumn.class::cast).toList();
    List<Cells> nulls =
        numbers.stream()
            .map(column -> Objects.requireNonNullElse(column.nulls(), ConstantCells.ZERO))
            .toList();
    return new NumericColumn(
        numbers.get(0).type(), cells, hasNulls(numbers) ? chosen(nulls, choice) : null);
  }

  private static Cells chosen(List<Cells> inputs, Choice choice) {
    return new Chosen(
        inputs.toArray(Cells[]::new),
        choice,
        inputs.stream().mapToLong(Cells::lowerBound).min().orElseThrow(),
        inputs.stream().mapToLong(Cells::upperBound).max().orElseThrow());
  }

  private record Chosen(Cells[] inputs, Choice choice, long lowerBound, long upperBound)
      implements RowwiseCells {
    @Override
    public long get(int row) {
      long origin = choice.originOf(row);
      return inputs[Origin.input(origin)].get(Origin.index(origin));
    }
  }

  private static boolean hasNulls(List<NumericColumn> columns) {
    return columns.stream().anyMatch(column -> column.nulls() != null);
  }

  private static Cells cellsOf(Column plain) {
    return plain instanceof StringColumn strings
        ? strings.cells()
        : ((NumericColumn) plain).cells();
  }

  private static boolean isNull(Column plain, int row) {
    return plain instanceof StringColumn strings
        ? strings.cells().get(row) == Dictionary.NULL_ID
        : ((NumericColumn) plain).isNull(row);
  }
}
