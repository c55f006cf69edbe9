package dev.henge.expression;

import dev.henge.column.ArrayCells;
import dev.henge.column.Batch;
import dev.henge.column.BitmapIndex;
import dev.henge.column.Cells;
import dev.henge.column.Column;
import dev.henge.column.NumericColumn;
import dev.henge.column.SketchColumn;
import dev.henge.column.StringColumn;
import dev.henge.column.Table;
import dev.henge.column.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns expressions into columns of one table. Arithmetic is done on whole batches of numbers, a
 * function of one dimension once per dictionary entry, and anything else once per distinct
 * combination of its arguments. It belongs to one thread; any thread may read its columns.
 */
public final class Binder {
  /** The rows that will be read, and what a query may spend on them. */
  public interface Scope {
    void forEachBatch(Consumer<Batch> action);

    /** Accounts for memory, and fails if the query has run out of it or of time. */
    void spend(long bytes);
  }

  /** Below this many combinations, computing them all is cheaper than finding out which occur. */
  private static final int FEW_COMBINATIONS = 4096;

  private static final int MAX_STEPS = 500;
  private static final int BYTES_PER_VALUE = 48;
  private static final int SPEND_EVERY_BYTES = 1 << 18;

  private final Table table;
  private final Map<String, Expression> virtualColumns;
  private final Scope scope;
  private final Map<String, Operand> byName = new HashMap<>();

  public Binder(Table table, Map<String, Expression> virtualColumns, Scope scope) {
    this.table = table;
    this.virtualColumns = virtualColumns;
    this.scope = scope;
  }

  /** Returns a stored column as it is, and null for what is missing or null throughout. */
  public @Nullable Column column(Expression expression) {
    if (expression instanceof Expression.Identifier identifier && !isVirtual(identifier)) {
      return table.column(identifier.name());
    }
    return bind(expression).asColumn();
  }

  /** Like {@link #column}, for a reader of strings or numbers. */
  public @Nullable Column plain(Expression expression) {
    Column column = column(expression);
    return column == null ? null : plain(column, expression);
  }

  /** Returns an expression's column as strings or numbers, which a column of sketches is not. */
  public static Column plain(Column column, Expression expression) {
    if (column.plain() instanceof SketchColumn sketches) {
      throw sketches.misused(expression.columns());
    }
    return column.plain();
  }

  public boolean isVirtual(Expression.Identifier identifier) {
    return virtualColumns.containsKey(identifier.name());
  }

  private Operand bind(Expression expression) {
    if (expression instanceof Expression.Literal literal) {
      return Operand.Coded.constant(literal.value());
    }
    if (expression instanceof Expression.Identifier identifier) {
      Operand known = byName.get(identifier.name());
      if (known == null) {
        known = resolve(identifier);
        byName.put(identifier.name(), known);
      }
      return known;
    }
    Expression.Call call = (Expression.Call) expression;
    if (call.operation() instanceof SketchEstimate estimate
        && call.arguments().get(0) instanceof Expression.Identifier name
        && column(name) instanceof SketchColumn sketches
        && estimate.reads(sketches)) {
      return new Operand.Numbers(estimate.ofRows(sketches, table.rowCount(), scope));
    }
    List<Operand> arguments = new ArrayList<>();
    for (Expression argument : call.arguments()) {
      arguments.add(bind(argument));
    }
    return bounded(apply(call.operation(), arguments));
  }

  /**
   * A function may read an argument more than once, for its value and for its nulls, so the work
   * per row can double with each level of nesting. Storing an operand that has become costly keeps
   * the work, and the depth of the stack, in proportion to the expression.
   */
  private Operand bounded(Operand operand) {
    if (operand instanceof Operand.Coded coded) {
      return coded.codes().steps() <= MAX_STEPS
          ? coded
          : new Operand.Coded(
              stored(coded.codes()), coded.firstCode(), coded.values(), coded.index());
    }
    NumericColumn numbers = ((Operand.Numbers) operand).column();
    Cells nulls = numbers.nulls();
    return numbers.cells().steps() + Flags.orZeros(nulls).steps() <= MAX_STEPS
        ? operand
        : new Operand.Numbers(
            new NumericColumn(
                numbers.type(), stored(numbers.cells()), nulls == null ? null : stored(nulls)));
  }

  /** Rows outside the scope get zero, and are never looked at. */
  private Cells stored(Cells cells) {
    scope.spend((long) Long.BYTES * table.rowCount());
    long[] byRow = new long[table.rowCount()];
    long[] values = new long[Batch.CAPACITY];
    scope.forEachBatch(
        batch -> {
          scope.spend(0);
          cells.read(batch, values);
          for (int i = 0; i < batch.count(); i++) {
            byRow[batch.row(i)] = values[i];
          }
        });
    return ArrayCells.of(byRow);
  }

  private Operand resolve(Expression.Identifier identifier) {
    Expression virtual = virtualColumns.get(identifier.name());
    if (virtual != null) {
      return bind(virtual);
    }
    Column column = plain(identifier);
    if (column instanceof StringColumn strings) {
      scope.spend((long) BYTES_PER_VALUE * strings.dictionary().size());
      return Operand.Coded.of(identifier.name(), strings);
    }
    return column instanceof NumericColumn numbers
        ? new Operand.Numbers(numbers)
        : Operand.Coded.constant(null);
  }

  private Operand apply(Operation operation, List<Operand> arguments) {
    Operand.Coded shared = sharedCodes(arguments);
    if (shared != null) {
      Operand.Coded byCode =
          compute(
              operation,
              shared.codes(),
              shared.firstCode(),
              shared.values().length,
              shared.index(),
              arguments.size(),
              (code, i) -> {
                Operand.Coded argument = (Operand.Coded) arguments.get(i);
                return argument.values()[argument.isConstant() ? 0 : code];
              });
      return mustWiden(operation, arguments, byCode) ? byCode.widened() : byCode;
    }
    NumericColumn vector = overColumns(operation, arguments);
    if (vector != null) {
      return new Operand.Numbers(vector);
    }
    Combinations combinations =
        new Combinations(arguments, table.rowCount(), FEW_COMBINATIONS, scope);
    return compute(
        operation,
        combinations.codes(),
        0,
        combinations.count(),
        null,
        arguments.size(),
        combinations::value);
  }

  private static @Nullable NumericColumn overColumns(Operation operation, List<Operand> arguments) {
    List<NumericColumn> numbers =
        arguments.stream().map(Operand::asNumbers).takeWhile(Objects::nonNull).toList();
    return numbers.size() == arguments.size() ? operation.overColumns(numbers) : null;
  }

  /**
   * A choice between longs and doubles gives doubles on columns, and so must by any other route.
   */
  private static boolean mustWiden(
      Operation operation, List<Operand> arguments, Operand.Coded result) {
    if (!result.holds(Long.class)
        || arguments.stream()
            .noneMatch(argument -> ((Operand.Coded) argument).holds(Double.class))) {
      return false;
    }
    NumericColumn vector = overColumns(operation, arguments);
    return vector != null && vector.type() == ValueType.DOUBLE;
  }

  /** The one argument whose codes all the others share or, being constant, do not need. */
  @SuppressWarnings("ReferenceEquality")
  private static Operand.@Nullable Coded sharedCodes(List<Operand> arguments) {
    Operand.Coded shared = Operand.Coded.constant(null);
    for (Operand argument : arguments) {
      if (!(argument instanceof Operand.Coded coded)
          || (!coded.isConstant() && !shared.isConstant() && coded.codes() != shared.codes())) {
        return null;
      }
      shared = coded.isConstant() ? shared : coded;
    }
    return shared;
  }

  private interface Arguments {
    @Nullable Object get(int code, int position);
  }

  private Operand.Coded compute(
      Operation operation,
      Cells codes,
      int firstCode,
      int count,
      @Nullable BitmapIndex index,
      int arity,
      Arguments arguments) {
    @Nullable Object[] results = new Object[count];
    @Nullable Object[] values = new Object[arity];
    long unspent = 0;
    for (int code = 0; code < count; code++) {
      for (int i = 0; i < arity; i++) {
        values[i] = arguments.get(code, i);
      }
      Object result = operation.invoke(values);
      results[code] = result;
      unspent +=
          result instanceof String text
              ? BYTES_PER_VALUE + text.length()
              : MultiValue.unwrap(result) instanceof List<?> list
                  ? BYTES_PER_VALUE * (1L + list.size())
                  : Long.BYTES;
      if (unspent > SPEND_EVERY_BYTES || code == count - 1) {
        scope.spend(unspent);
        unspent = 0;
      }
    }
    return new Operand.Coded(codes, firstCode, results, index);
  }
}
