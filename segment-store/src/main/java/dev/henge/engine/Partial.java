package dev.henge.engine;

import dev.henge.column.ArrayCells;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.ConstantCells;
import dev.henge.column.NumericColumn;
import dev.henge.column.StringColumn;
import dev.henge.column.Table;
import dev.henge.column.TimedColumn;
import dev.henge.column.ValueLists;
import dev.henge.column.ValueType;
import dev.henge.text.Dictionary;
import dev.henge.text.DictionaryBuilder;
import dev.henge.text.Utf8;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A grouping's unfinished result over some of its rows, with a row for each group. It is scanned
 * like a cube, so it merges with other results and with tables through the usual accumulators.
 *
 * @param times the start of each group's bucket
 * @param dimensions each absent if it is null throughout
 */
record Partial(int size, Cells times, List<@Nullable Column> dimensions, List<State> states) {
  static final Partial EMPTY = new Partial(0, ConstantCells.ZERO, List.of(), List.of());

  /**
   * An accumulator's states, as the input from which another gets the same. See {@link Measure}.
   */
  record State(@Nullable Column input, @Nullable Cells weights, @Nullable Cells carries) {
    State(@Nullable Column input, @Nullable Cells weights) {
      this(input, weights, null);
    }

    private Measure bind() {
      Column decisive = input instanceof TimedColumn timed ? timed.times() : input;
      return new Measure(
          input,
          decisive instanceof NumericColumn numbers ? RowMatchers.present(numbers) : RowMatcher.ALL,
          weights,
          carries);
    }
  }

  /** Gives a group's text, or null. */
  interface Texts {
    @Nullable Utf8 read(int group, Utf8 target);
  }

  /** Returns null if there are no groups. */
  @Nullable BoundTable bind() {
    return size == 0
        ? null
        : new BoundTable(
            Selection.whole(new Table(size, times, false, List.of(), Map.of())),
            states.stream().map(State::bind).toList(),
            dimensions);
  }

  static Cells cells(int size, IntToLongFunction cell) {
    long[] cells = new long[size];
    Arrays.setAll(cells, cell);
    return ArrayCells.of(cells);
  }

  static NumericColumn numbers(
      int size, ValueType type, IntPredicate isNull, IntToLongFunction cell) {
    Cells nulls = cells(size, group -> isNull.test(group) ? 1 : 0);
    // A null takes some other group's cell, which keeps the range narrow.
    long filler = IntStream.range(0, size).filter(isNull.negate()).limit(1).mapToLong(cell).sum();
    return new NumericColumn(
        type,
        cells(size, group -> nulls.get(group) != 0 ? filler : cell.applyAsLong(group)),
        nulls.upperBound() == 0 ? null : nulls);
  }

  static StringColumn strings(int size, Texts texts) {
    DictionaryBuilder dictionary = new DictionaryBuilder();
    Utf8 scratch = new Utf8();
    Cells ids =
        cells(
            size,
            group -> {
              Utf8 text = texts.read(group, scratch);
              return text == null ? Dictionary.NULL_ID : dictionary.intern(text);
            });
    return new StringColumn(dictionary.snapshot(), ids, ValueLists.NONE, null);
  }

  /**
   * About what one that has been read takes on the heap, apart from the bytes that it was read
   * from.
   */
  long bytesBesideCells() {
    return Stream.concat(dimensions.stream(), states.stream().map(State::input))
        .mapToLong(Partial::bytesBesideCells)
        .sum();
  }

  private static long bytesBesideCells(@Nullable Column column) {
    long bytes = 512;
    if (column != null && column.plain() instanceof StringColumn strings) {
      Utf8 text = new Utf8();
      for (int id = 1; id < strings.dictionary().size(); id++) {
        bytes += 32 + 2L * strings.dictionary().read(id, text).length();
      }
    }
    return bytes;
  }
}
