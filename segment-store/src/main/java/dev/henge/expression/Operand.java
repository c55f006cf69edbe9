package dev.henge.expression;

import static java.util.Objects.requireNonNull;

import dev.henge.column.ArrayCells;
import dev.henge.column.BitmapIndex;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.ConstantCells;
import dev.henge.column.DerivedCells;
import dev.henge.column.NumericColumn;
import dev.henge.column.ObjectColumns;
import dev.henge.column.StringColumn;
import dev.henge.column.ValueType;
import dev.henge.text.Utf8;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** An expression's values for the rows of one table. */
sealed interface Operand {
  /** The operand as numbers, or null if any of its values is something else. */
  @Nullable NumericColumn asNumbers();

  /** The operand as a column, or null if it is null throughout. */
  @Nullable Column asColumn();

  /** Numbers that are computed a batch at a time, as they are read. */
  record Numbers(NumericColumn column) implements Operand {
    @Override
    public NumericColumn asNumbers() {
      return column;
    }

    @Override
    public Column asColumn() {
      return column;
    }
  }

  /**
   * A code per row, and a value per code. A function of it runs once per code, not once per row.
   *
   * @param firstCode the code of the first value
   * @param index the rows of each code, if the codes are those of an indexed column without lists
   */
  record Coded(Cells codes, int firstCode, @Nullable Object[] values, @Nullable BitmapIndex index)
      implements Operand {
    static Coded constant(@Nullable Object value) {
      return new Coded(ConstantCells.ZERO, 0, new Object[] {value}, null);
    }

    static Coded of(String name, StringColumn column) {
      int lists = column.lists().size();
      @Nullable Object[] values = new Object[lists + column.dictionary().size()];
      for (int i = 0; i < lists; i++) {
        values[i] =
            new MultiValue(
                name, requireNonNull(Scalars.toList(ObjectColumns.decode(column, i - lists))));
      }
      Utf8 text = new Utf8();
      for (int id = 1; id < column.dictionary().size(); id++) {
        values[lists + id] = column.dictionary().read(id, text).toString();
      }
      return new Coded(column.cells(), -lists, values, column.hasLists() ? null : column.index());
    }

    boolean isConstant() {
      return values.length == 1;
    }

    boolean holds(Class<?> type) {
      return Arrays.stream(values).anyMatch(type::isInstance);
    }

    /** The same numbers as doubles. */
    Coded widened() {
      return new Coded(
          codes,
          firstCode,
          Arrays.stream(values).map(value -> Scalars.to(ValueType.DOUBLE, value)).toArray(),
          index);
    }

    @Override
    public @Nullable NumericColumn asNumbers() {
      if (!Arrays.stream(values).allMatch(value -> value == null || value instanceof Number)) {
        return null;
      }
      return asColumn() instanceof NumericColumn numbers ? numbers : NumericColumn.NULLS;
    }

    @Override
    public @Nullable Column asColumn() {
      Column byCode = ObjectColumns.build(Arrays.stream(values).map(MultiValue::unwrap).toArray());
      if (byCode instanceof NumericColumn numbers) {
        Cells nulls = numbers.nulls();
        return new NumericColumn(
            numbers.type(), byRow(numbers.cells()), nulls == null ? null : byRow(nulls));
      }
      if (byCode instanceof StringColumn strings) {
        return new StringColumn(
            strings.dictionary(),
            byRow(strings.cells()),
            strings.lists(),
            index == null || strings.hasLists() ? null : indexOf(strings.cells(), index));
      }
      return null;
    }

    private Cells byRow(Cells byCode) {
      return isConstant()
          ? new ConstantCells(byCode.get(0))
          : new DerivedCells.LookedUp(codes, (ArrayCells) byCode, firstCode);
    }

    /** An id's rows are those of all the codes that map to it. */
    private BitmapIndex indexOf(Cells ids, BitmapIndex byCode) {
      return (wanted, rowCount) -> {
        BitSet wantedCodes = new BitSet();
        for (int code = 0; code < values.length; code++) {
          wantedCodes.set(code, wanted.get((int) ids.get(code)));
        }
        return byCode.rowsWithAny(wantedCodes, rowCount);
      };
    }
  }
}
