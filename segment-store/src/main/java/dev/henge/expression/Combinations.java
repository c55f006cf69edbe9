package dev.henge.expression;

import dev.henge.column.ArrayCells;
import dev.henge.column.Batch;
import dev.henge.column.Cells;
import dev.henge.column.ConstantCells;
import dev.henge.group.GroupTable;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives each combination of some operands' values a code. */
final class Combinations {
  private final List<Operand> operands;

  /** For each operand, where its cells are in a combination; a number has its state after it. */
  private final int[] places;

  private final List<Cells> parts = new ArrayList<>();
  private final Cells codes;
  private final int count;

  /** The cell of a part in a combination. */
  private final PartReader reader;

  private interface PartReader {
    long get(int part, int code);
  }

  Combinations(List<Operand> operands, int rowCount, int few, Binder.Scope scope) {
    this.operands = operands;
    places = new int[operands.size()];
    LongArrayList firsts = new LongArrayList();
    LongArrayList sizes = new LongArrayList();
    for (int i = 0; i < places.length; i++) {
      places[i] = parts.size();
      if (operands.get(i) instanceof Operand.Coded coded) {
        parts.add(coded.isConstant() ? ConstantCells.ZERO : coded.codes());
        firsts.add(coded.isConstant() ? 0 : coded.firstCode());
        sizes.add(coded.values().size());
      } else {
        Operand.Numbers numbers = (Operand.Numbers) operands.get(i);
        Cells cells = numbers.settledCells();
        long range = cells.upperBound() - cells.lowerBound();
        parts.addAll(List.of(cells, numbers.states()));
        firsts.addAll(LongArrayList.of(cells.lowerBound(), 0));
        sizes.addAll(
            LongArrayList.of(
                range >= 0 && range < few ? range + 1 : few + 1, numbers.stateCount()));
      }
    }
    long[] strides = new long[parts.size()];
    long product = 1;
    for (int part = 0; part < strides.length && product <= few; part++) {
      strides[part] = product;
      product *= sizes.getLong(part);
    }
    if (product <= few) {
      codes = multipliedOut(firsts, sizes, strides);
      count = (int) product;
      reader = (part, code) -> firsts.getLong(part) + code / strides[part] % sizes.getLong(part);
    } else {
      GroupTable seen = GroupTable.hashed(parts.size());
      codes = number(seen, rowCount, scope);
      count = seen.size();
      reader = seen::key;
    }
  }

  Cells codes() {
    return codes;
  }

  int count() {
    return count;
  }

  @Nullable Object value(int code, int operand) {
    long cell = reader.get(places[operand], code);
    if (operands.get(operand) instanceof Operand.Coded coded) {
      return coded.valueOfCode(cell);
    }
    Operand.Numbers numbers = (Operand.Numbers) operands.get(operand);
    long state = reader.get(places[operand] + 1, code);
    if (state == Operand.Numbers.FAILED) {
      return numbers.anyFailure();
    }
    return state == Operand.Numbers.NULL ? null : numbers.column().type().box(cell);
  }

  /** Codes as mixed-radix numbers, worked out as rows are read. */
  private Cells multipliedOut(LongArrayList firsts, LongArrayList sizes, long[] strides) {
    Cells sum = ConstantCells.ZERO;
    for (int part = 0; part < strides.length; part++) {
      if (sizes.getLong(part) > 1) {
        Cells digit =
            combine(BinaryOperator.MINUS, parts.get(part), new ConstantCells(firsts.getLong(part)));
        sum =
            combine(
                BinaryOperator.PLUS,
                sum,
                combine(BinaryOperator.TIMES, digit, new ConstantCells(strides[part])));
      }
    }
    return sum;
  }

  private static Cells combine(BinaryOperator operator, Cells left, Cells right) {
    return new BinaryOperator.Combined(operator, true, left, right);
  }

  /**
   * Codes for the combinations that the rows in scope have. Other rows keep code 0, and are never
   * looked at.
   */
  private Cells number(GroupTable seen, int rowCount, Binder.Scope scope) {
    scope.spend(Long.BYTES * (rowCount + (long) parts.size() * Batch.CAPACITY));
    long[] numbered = new long[rowCount];
    long[][] keys = new long[parts.size()][Batch.CAPACITY];
    int[] found = new int[Batch.CAPACITY];
    Consumer<Batch> numberBatch =
        batch -> {
          long before = seen.memoryBytes();
          for (int part = 0; part < keys.length; part++) {
            parts.get(part).read(batch, keys[part]);
          }
          seen.assign(keys, batch.count(), found);
          for (int i = 0; i < batch.count(); i++) {
            numbered[batch.row(i)] = found[i];
          }
          scope.spend(seen.memoryBytes() - before);
        };
    scope.forEachBatch(numberBatch);
    if (seen.size() == 0) {
      numberBatch.accept(new Batch().setRange(0, 1));
    }
    return new ArrayCells(numbered, 0, seen.size() - 1L);
  }
}
