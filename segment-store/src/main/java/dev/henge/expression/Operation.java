package dev.henge.expression;

import dev.henge.column.NumericColumn;
import dev.henge.sketch.SketchValue;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A function of values. It has no state, and the same arguments always give the same result. */
public interface Operation {
  /** What an operation wants to be given for a multi-value row or a sketch. */
  enum Takes {
    /** It is applied to each of a row's values in turn, and sees a sketch as its summary. */
    SCALARS,
    /** A row's values arrive as one list. */
    ARRAYS,
    /** Everything arrives as it is. */
    ANYTHING
  }

  @Nullable Object apply(@Nullable Object[] arguments);

  default Takes takes() {
    return Takes.SCALARS;
  }

  /**
   * Applies the operation to whole columns of numbers without boxing, or returns null if it cannot.
   */
  default @Nullable NumericColumn overColumns(List<NumericColumn> arguments) {
    return null;
  }

  /** Applies the operation to arguments in any form. It may overwrite the array. */
  default @Nullable Object invoke(@Nullable Object[] arguments) {
    boolean spreads = false;
    for (int i = 0; takes() != Takes.ANYTHING && i < arguments.length; i++) {
      Object argument = SketchValue.shown(arguments[i]);
      if (argument instanceof Float narrow) {
        argument = narrow.doubleValue();
      } else if (argument instanceof MultiValue several && takes() == Takes.ARRAYS) {
        argument = several.values();
      }
      spreads |= argument instanceof MultiValue;
      arguments[i] = argument;
    }
    return spreads ? MultiValue.spread(this, arguments) : apply(arguments);
  }

  static Operation taking(Takes takes, Operation body) {
    return new Operation() {
      @Override
      public @Nullable Object apply(@Nullable Object[] arguments) {
        return body.apply(arguments);
      }

      @Override
      public Takes takes() {
        return takes;
      }
    };
  }

  /** Pairs an operation with its form for columns, which must give the same values. */
  static Operation vectorised(
      Operation scalar, Function<List<NumericColumn>, @Nullable NumericColumn> vector) {
    return new Operation() {
      @Override
      public @Nullable Object apply(@Nullable Object[] arguments) {
        return scalar.apply(arguments);
      }

      @Override
      public @Nullable NumericColumn overColumns(List<NumericColumn> arguments) {
        return vector.apply(arguments);
      }
    };
  }
}
