package dev.henge.rollup;

import dev.henge.aggregator.Fold;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.DerivedCells;
import dev.henge.column.NumericColumn;
import dev.henge.column.ValueType;
import dev.henge.event.Event;
import dev.henge.event.RejectedEventException;
import dev.henge.event.Value;

/** A sum, minimum or maximum. Floats are added as doubles, and rounded once, when they are read. */
final class LiveReduction implements LiveMetric {
  private final Fold.Operation operation;
  private final ValueType type;
  private final int input;
  private final Lane cells;
  private final Lane nulls;
  private long prepared;

  LiveReduction(Fold.Reduce reduce, int input, Storage storage) {
    operation = reduce.operation();
    type = reduce.type();
    this.input = input;
    cells = storage.newState();
    nulls = storage.newState();
  }

  @Override
  public boolean prepare(Event event) throws RejectedEventException {
    Value value = event.value(input);
    if (value.isBlank()) {
      return false;
    }
    prepared = value.asCell(type);
    return true;
  }

  /** Whether the prepared input can join a row without overflowing it. */
  boolean fits(int row) {
    if (operation != Fold.Operation.SUM || type != ValueType.LONG) {
      return true;
    }
    long total = cells.get(row);
    long sum = total + prepared;
    return ((total ^ sum) & (prepared ^ sum)) >= 0;
  }

  @Override
  public void open(int row, boolean isPrepared) {
    cells.set(row, isPrepared ? prepared : 0);
    nulls.set(row, isPrepared ? 0 : 1);
  }

  @Override
  public void apply(int row) {
    if (!nulls.isRaised(row)) {
      cells.set(row, operation.combine(type, cells.get(row), prepared));
    } else {
      open(row, true);
    }
  }

  @Override
  public Column snapshot() {
    return numbers(type, cells, nulls);
  }

  static NumericColumn numbers(ValueType type, Lane cells, Lane nulls) {
    Cells stored = cells.snapshot();
    return new NumericColumn(
        type,
        type == ValueType.FLOAT ? new DerivedCells.Rounded(stored) : stored,
        nulls.flagsSnapshot());
  }
}
