package dev.henge.expression;

import dev.henge.column.Batch;
import dev.henge.column.Cells;
import dev.henge.column.ConstantCells;
import dev.henge.column.NumericColumn;
import dev.henge.column.ValueType;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic and comparison, written once for single values and for columns. Two longs give a long,
 * and anything else is done in doubles. Longs never wrap, and dividing one by zero gives null.
 */
public enum BinaryOperator implements Operation {
  PLUS,
  MINUS,
  TIMES,
  DIVIDE,
  MODULO,
  POWER,
  MIN,
  MAX,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  EQUAL,
  NOT_EQUAL;

  @Override
  public @Nullable Object apply(@Nullable Object[] arguments) {
    if (arguments[0] instanceof String a
        && arguments[1] instanceof String b
        && (this == PLUS || isComparison())) {
      Scalars.checkLength((long) a.length() + b.length());
      return this == PLUS ? a + b : Long.valueOf(ofLongs(Scalars.compare(a, b), 0));
    }
    if (arguments[0] instanceof List<?> a
        && arguments[1] instanceof List<?> b
        && (this == EQUAL || this == NOT_EQUAL)) {
      return Scalars.of(a.equals(b) == (this == EQUAL));
    }
    Number left = Scalars.toNumber(arguments[0]);
    Number right = Scalars.toNumber(arguments[1]);
    if (left == null || right == null) {
      return null;
    }
    if (left instanceof Long a && right instanceof Long b) {
      return divides() && b == 0 ? null : Long.valueOf(ofLongs(a, b));
    }
    return resultType(false).box(ofDoubles(left.doubleValue(), right.doubleValue()));
  }

  @Override
  public NumericColumn overColumns(List<NumericColumn> arguments) {
    boolean areLongs =
        arguments.get(0).type() == ValueType.LONG && arguments.get(1).type() == ValueType.LONG;
    NumericColumn left = arguments.get(0).as(areLongs ? ValueType.LONG : ValueType.DOUBLE);
    NumericColumn right = arguments.get(1).as(left.type());
    Cells nulls = Flags.anyNull(arguments);
    if (areLongs && divides() && right.cells().lowerBound() <= 0) {
      nulls = Flags.or(nulls, new Combined(EQUAL, true, right.cells(), ConstantCells.ZERO));
    }
    return new NumericColumn(
        resultType(areLongs), new Combined(this, areLongs, left.cells(), right.cells()), nulls);
  }

  private boolean isComparison() {
    return compareTo(LESS) >= 0;
  }

  private boolean divides() {
    return this == DIVIDE || this == MODULO;
  }

  private ValueType resultType(boolean areLongs) {
    return areLongs || isComparison() ? ValueType.LONG : ValueType.DOUBLE;
  }

  private long ofLongs(long a, long b) {
    try {
      return switch (this) {
        case PLUS -> Math.addExact(a, b);
        case MINUS -> Math.subtractExact(a, b);
        case TIMES -> Math.multiplyExact(a, b);
        case DIVIDE -> b == 0 ? 0 : b == -1 ? Math.negateExact(a) : a / b;
        case MODULO -> b == 0 ? 0 : a % b;
        case POWER -> power(a, b);
        case MIN -> Math.min(a, b);
        case MAX -> Math.max(a, b);
        case LESS -> a < b ? 1 : 0;
        case LESS_OR_EQUAL -> a <= b ? 1 : 0;
        case GREATER -> a > b ? 1 : 0;
        case GREATER_OR_EQUAL -> a >= b ? 1 : 0;
        case EQUAL -> a == b ? 1 : 0;
        case NOT_EQUAL -> a != b ? 1 : 0;
      };
    } catch (ArithmeticException e) {
      throw new HengeException(
          ErrorCode.NUMERIC_OVERFLOW,
          "An expression's result for %d and %d does not fit in 64 bits. Cast one to DOUBLE."
              .formatted(a, b),
          e);
    }
  }

  private static long power(long base, long exponent) {
    if (exponent < 0 || (base >= -1 && base <= 1)) {
      return base == 0 && exponent < 0 ? 0 : (long) Math.pow((double) base, (double) exponent);
    }
    long result = 1;
    for (long i = 0; i < exponent; i++) {
      result = Math.multiplyExact(result, base);
    }
    return result;
  }

  /** Returns a cell: the bits of a double, or a comparison's 0 or 1. */
  private long ofDoubles(double a, double b) {
    return switch (this) {
      case PLUS -> Double.doubleToRawLongBits(a + b);
      case MINUS -> Double.doubleToRawLongBits(a - b);
      case TIMES -> Double.doubleToRawLongBits(a * b);
      case DIVIDE -> Double.doubleToLongBits(a / b);
      case MODULO -> Double.doubleToLongBits(a % b);
      case POWER -> Double.doubleToLongBits(Math.pow(a, b));
      case MIN -> Double.doubleToRawLongBits(Math.min(a, b));
      case MAX -> Double.doubleToRawLongBits(Math.max(a, b));
      case LESS -> a < b ? 1 : 0;
      case LESS_OR_EQUAL -> a <= b ? 1 : 0;
      case GREATER -> a > b ? 1 : 0;
      case GREATER_OR_EQUAL -> a >= b ? 1 : 0;
      case EQUAL -> a == b ? 1 : 0;
      case NOT_EQUAL -> a != b ? 1 : 0;
    };
  }

  /**
   * The operator applied row by row. The choice of operator is the same throughout a loop, so it
   * costs next to nothing.
   */
  record Combined(BinaryOperator operator, boolean areLongs, Cells left, Cells right)
      implements Cells {
    @Override
    public long get(int row) {
      return combine(left.get(row), right.get(row));
    }

    @Override
    public void read(Batch batch, long[] target) {
      int count = batch.count();
      long[] other = batch.borrow();
      left.read(batch, target);
      right.read(batch, other);
      for (int i = 0; i < count; i++) {
        target[i] = combine(target[i], other[i]);
      }
      batch.giveBack();
    }

    @Override
    public long steps() {
      return 1 + left.steps() + right.steps();
    }

    private long combine(long a, long b) {
      return areLongs
          ? operator.ofLongs(a, b)
          : operator.ofDoubles(Double.longBitsToDouble(a), Double.longBitsToDouble(b));
    }

    @Override
    public long lowerBound() {
      return operator.isComparison() ? 0 : Long.MIN_VALUE;
    }

    @Override
    public long upperBound() {
      return operator.isComparison() ? 1 : Long.MAX_VALUE;
    }
  }
}
