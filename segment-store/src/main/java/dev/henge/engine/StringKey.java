package dev.henge.engine;

import static java.util.Objects.requireNonNull;

import dev.henge.column.Batch;
import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.StringColumn;
import dev.henge.column.ValueType;
import dev.henge.group.GroupTable;
import dev.henge.group.KeyLayout;
import dev.henge.text.Dictionary;
import dev.henge.text.DictionaryBuilder;
import dev.henge.text.Utf8;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.IdentityHashMap;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Groups on dictionary ids that all of a query's tables share. */
final class StringKey implements DimensionKey {
  private final IdentityHashMap<BoundTable, Encoder> encoders = new IdentityHashMap<>();
  private final ValueType output;
  private final Dictionary dictionary;
  private final KeyLayout.Digit digit;

  StringKey(
      IdentityHashMap<BoundTable, Column> columns,
      ValueType output,
      KeyLayout layout,
      Supplier<SharedDictionaries.Shared> cached) {
    this.output = output;
    SharedDictionaries.Shared shared =
        output == ValueType.STRING && !columns.isEmpty()
            ? cached.get()
            : new SharedDictionaries.Shared();
    DictionaryBuilder numbers = new DictionaryBuilder();
    columns.forEach(
        (table, column) -> {
          // A number is converted as NumberKey would, whatever the other tables hold.
          Column plain =
              output != ValueType.STRING && column instanceof NumericColumn stored
                  ? cellsOf(stored.as(output))
                  : column;
          StringColumn strings = Conversions.toStrings(plain, table.selection().table().rowCount());
          encoders.put(
              table,
              new Encoder(
                  strings,
                  output == ValueType.STRING
                      ? shared.translate(strings.dictionary())
                      : asNumbers(
                          strings.dictionary(),
                          column instanceof NumericColumn ? ValueType.LONG : output,
                          numbers)));
        });
    dictionary = output == ValueType.STRING ? shared.snapshot() : numbers.snapshot();
    digit = layout.add(dictionary.size());
  }

  private static NumericColumn cellsOf(NumericColumn numbers) {
    return new NumericColumn(ValueType.LONG, numbers.cells(), numbers.nulls());
  }

  /** Numbers each value by the cell that it parses to, so that "8" and "8.0" fall in one group. */
  private static int[] asNumbers(Dictionary own, ValueType type, DictionaryBuilder cells) {
    int[] ids = new int[own.size()];
    Utf8 text = new Utf8();
    for (int id = 1; id < ids.length; id++) {
      OptionalLong cell = Conversions.parse(own.read(id, text), type);
      ids[id] = cell.isPresent() ? cells.intern(text.set(cell.getAsLong())) : Dictionary.NULL_ID;
    }
    return ids;
  }

  @Override
  public @Nullable KeyEncoder encoder(BoundTable table) {
    return encoders.get(table);
  }

  @Override
  public @Nullable Column column(GroupTable groups) {
    IntUnaryOperator ids = group -> (int) digit.of(groups, group);
    IntPredicate isNull = group -> ids.applyAsInt(group) == Dictionary.NULL_ID;
    if (encoders.isEmpty()) {
      return null;
    }
    return output == ValueType.STRING
        ? Partial.strings(
            groups.size(),
            (group, text) ->
                isNull.test(group) ? null : dictionary.read(ids.applyAsInt(group), text))
        : Partial.numbers(groups.size(), output, isNull, group -> cell(ids.applyAsInt(group)));
  }

  private long cell(int id) {
    return Long.parseLong(requireNonNull(dictionary.string(id)));
  }

  @Override
  public Values values(GroupTable groups) {
    IntUnaryOperator ids = group -> (int) digit.of(groups, group);
    if (output != ValueType.STRING) {
      return Values.ofCells(
          output,
          group -> ids.applyAsInt(group) == Dictionary.NULL_ID,
          group -> cell(ids.applyAsInt(group)));
    }
    IntComparator order = dictionary.order();
    return new Values(
        group -> dictionary.string(ids.applyAsInt(group)),
        (a, b) -> order.compare(ids.applyAsInt(a), ids.applyAsInt(b)));
  }

  /** One table's cells, and the shared id of each of its own ids. */
  final class Encoder implements KeyEncoder {
    final StringColumn column;
    private final int[] sharedIds;

    private Encoder(StringColumn column, int[] sharedIds) {
      this.column = column;
      this.sharedIds = sharedIds;
    }

    /** For columns without lists; rows with several values go through {@link ListExploder}. */
    @Override
    public void addTo(long[][] keys, Batch batch, long[] cells) {
      column.cells().read(batch, cells);
      long[] words = keys[digit.word()];
      int[] ids = sharedIds;
      long stride = digit.stride();
      int count = batch.count();
      for (int i = 0; i < count; i++) {
        words[i] += ids[(int) cells[i]] * stride;
      }
    }

    /** Adds one of the column's own ids to the key at {@code index}. */
    void addId(long[][] keys, int index, int id) {
      keys[digit.word()][index] += sharedIds[id] * digit.stride();
    }
  }
}
