package dev.henge.server.sql.function;

import dev.henge.column.Table;
import dev.henge.server.sql.plan.Measure;
import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Aggregate functions, as native aggregators and expressions over them. */
public final class AggregateFunctions {
  private static final int DEFAULT_STRING_BYTES = 1024;

  /** No native aggregator computes these; they are folded from each group's values. */
  private static final Set<String> COLLECTING =
      Set.of("ARRAY_AGG", "STRING_AGG", "LISTAGG", "BIT_AND", "BIT_OR", "BIT_XOR");

  private static final Map<String, Signature> SIGNATURES =
      Stream.of(
              new Signature("EARLIEST", "aN", Signature.FIRST),
              new Signature("LATEST", "aN", Signature.FIRST),
              new Signature("EARLIEST_BY", "atN", Signature.FIRST),
              new Signature("LATEST_BY", "atN", Signature.FIRST),
              new Signature("ANY_VALUE", "aNB", Signature.FIRST),
              new Signature("APPROX_COUNT_DISTINCT", "a", types -> SqlType.BIGINT),
              new Signature("APPROX_COUNT_DISTINCT_BUILTIN", "a", types -> SqlType.BIGINT),
              new Signature("APPROX_COUNT_DISTINCT_DS_HLL", "aNS", types -> SqlType.BIGINT),
              new Signature("APPROX_COUNT_DISTINCT_DS_THETA", "aN", types -> SqlType.BIGINT),
              new Signature("APPROX_QUANTILE", "anN", types -> SqlType.DOUBLE),
              new Signature("APPROX_QUANTILE_DS", "anN", types -> SqlType.DOUBLE),
              new Signature("TDIGEST_QUANTILE", "anN", types -> SqlType.DOUBLE),
              new Signature("DS_HLL", "aNS", types -> SqlType.HLL),
              new Signature("DS_THETA", "aN", types -> SqlType.THETA),
              new Signature("DS_QUANTILES_SKETCH", "aN", types -> SqlType.QUANTILES),
              new Signature("ARRAY_AGG", "aN", types -> types.get(0).array()),
              new Signature("STRING_AGG", "aSN", types -> SqlType.VARCHAR),
              new Signature("LISTAGG", "aSN", types -> SqlType.VARCHAR))
          .collect(Collectors.toUnmodifiableMap(Signature::name, Function.identity()));

  private final Measure measure;

  private final Function<Aggregation, Term> aggregate;

  private AggregateFunctions(Measure measure, Function<Aggregation, Term> aggregate) {
    this.measure = measure;

    this.aggregate = aggregate;
  }

  /** The functions that standard SQL lacks, or has with other types. */
  public static Map<String, Signature> signatures() {
    return SIGNATURES;
  }

  public static boolean isCollecting(Measure measure) {
    return COLLECTING.contains(measure.function());
  }

  /** Whether repeated values could change the result, and must not. */
  public static boolean needsDistinctValues(Measure measure) {
    return measure.isDistinct() && Set.of("COUNT", "SUM", "AVG").contains(measure.function());
  }

  /**
   * Translates a measure, taking no notice of {@code DISTINCT}.
   *
   * @param aggregate adds an aggregator to the query, and returns its result
   */
  public static Term translate(Measure measure, Function<Aggregation, Term> aggregate) {
    return new AggregateFunctions(measure, aggregate).translate();
  }

  private Term translate() {
    return switch (measure.function()) {
      case "COUNT" -> count();
      case "SUM" -> sum(measure.type());
      case "MIN" -> extreme("Min");
      case "MAX" -> extreme("Max");
      // A sum without values is null, so this never divides by zero.
      case "AVG" -> Call.of(SqlType.DOUBLE, "/", sum(SqlType.DOUBLE), count());

      case "EARLIEST_BY" -> edge("First");
      case "LATEST_BY" -> edge("Last");
      case "ANY_VALUE" -> pick("Any", Map.of("fieldName", measure.operand()), 1);
      case "DS_THETA" -> theta();
      case "DS_HLL" -> hll();
      case "DS_QUANTILES_SKETCH" -> sketch("quantilesDoublesSketch", SqlType.QUANTILES, "k", 1);
      case "APPROX_COUNT_DISTINCT_DS_THETA" -> estimate(theta());
      case "APPROX_COUNT_DISTINCT_DS_HLL" -> estimate(hll());
      case "APPROX_COUNT_DISTINCT", "APPROX_COUNT_DISTINCT_BUILTIN" ->
          estimate(measure.operand().type() == SqlType.THETA ? theta() : hll());
      case "APPROX_QUANTILE_DS" ->
          quantile(sketch("quantilesDoublesSketch", SqlType.QUANTILES, "k", 2));
      // Their third operand sizes another kind of sketch.
      case "APPROX_QUANTILE", "TDIGEST_QUANTILE" ->
          quantile(sketch("quantilesDoublesSketch", SqlType.QUANTILES, "k", Integer.MAX_VALUE));
      default -> throw Refusals.unsupported("the aggregate function " + measure.function());
    };
  }

  private Term count() {
    List<Term> conditions = new ArrayList<>(List.of(measure.filter()));
    for (Term operand : measure.operands()) {
      conditions.add(
          Terms.isNull(operand)
              ? Constant.FALSE
              : operand instanceof Constant ? Constant.TRUE : Terms.notNull(operand));
    }
    return aggregate.apply(Aggregation.count(Terms.and(conditions)));
  }

  private Term extreme(String operation) {
    Term input = measure.operand();
    if (input.type().isText()) {
      return aggregate.apply(
          Aggregation.of("string" + operation, input, measure.filter(), measure.type()));
    }
    requireNumber("numbers, times or text");
    return reduce(operation, measure.type());
  }

  private Term sum(SqlType type) {
    requireNumber("numbers or times");
    return reduce("Sum", type);
  }

  private void requireNumber(String accepted) {
    Term input = measure.operand();
    if (!input.type().isNumber() && !Terms.isNull(input) && input.type() != SqlType.NULL) {
      throw Refusals.invalid(
          "%s takes %s, not %s.".formatted(measure.function(), accepted, input.type().sqlName()));
    }
  }

  private Term reduce(String operation, SqlType type) {
    Term input = measure.operand();
    Term filter = measure.filter();
    if (Terms.isCall(input, "case_searched")
        && input.operands().size() == 3
        && Terms.isNull(input.operands().get(2))) {
      // As a filter, the condition can use an index.
      filter = Terms.and(filter, input.operands().get(0));
      input = input.operands().get(1);
    }
    SqlType result = type.isNumber() ? type : SqlType.DOUBLE;
    return aggregate.apply(Aggregation.of(prefix(result) + operation, input, filter, result));
  }

  private Term edge(String end) {
    Term time = measure.operands().get(1);
    boolean isRowTime = time instanceof Column column && column.name().equals(Table.TIME);
    return pick(
        end,
        isRowTime
            ? Map.of("fieldName", measure.operand())
            : Map.of("fieldName", measure.operand(), "timeColumn", time),
        2);
  }

  private Term pick(String which, Map<String, Term> fields, int bytesOperand) {
    SqlType type = measure.type();
    if (type.isSketch() || type.isArray()) {
      throw Refusals.unsupported(measure.function() + " of arrays or sketches");
    }
    Map<String, Object> options =
        type.isNumber()
            ? Map.of()
            : Map.of(
                "maxStringBytes",
                bytesOperand < measure.operands().size()
                    ? constant(bytesOperand)
                    : DEFAULT_STRING_BYTES);
    return aggregate.apply(
        new Aggregation(prefix(type) + which, fields, options, measure.filter(), type));
  }

  private Term theta() {
    return sketch("thetaSketch", SqlType.THETA, "size", 1);
  }

  private Term hll() {
    return sketch(
        measure.operand().type() == SqlType.HLL ? "HLLSketchMerge" : "HLLSketchBuild",
        SqlType.HLL,
        "lgK",
        1);
  }

  private Term sketch(String kind, SqlType type, String sizeOption, int sizeOperand) {
    Term input = measure.operand();
    if (input.type().isSketch() && input.type() != type) {
      throw Refusals.invalid(
          "%s cannot read a column of type %s."
              .formatted(measure.function(), input.type().nativeName()));
    }
    Map<String, Object> options =
        sizeOperand < measure.operands().size()
            ? Map.of(sizeOption, constant(sizeOperand))
            : Map.of();
    return aggregate.apply(
        new Aggregation(kind, Map.of("fieldName", input), options, measure.filter(), type));
  }

  /** Druid rounds an HLL estimate, and cuts a theta estimate short. */
  private static Term estimate(Term sketch) {
    Term estimate =
        sketch.type() == SqlType.THETA
            ? Call.of(SqlType.DOUBLE, SketchFunctions.THETA_ESTIMATE, sketch)
            : Call.of(SqlType.DOUBLE, SketchFunctions.HLL_ESTIMATE, sketch, Constant.TRUE);
    return Call.of(SqlType.BIGINT, "cast", estimate, Constant.of("LONG"));
  }

  private Term quantile(Term sketch) {
    return Call.of(
        SqlType.DOUBLE,
        SketchFunctions.QUANTILE,
        sketch,
        new Constant(constant(1), SqlType.DOUBLE));
  }

  private Object constant(int index) {
    Object value = Terms.valueOf(measure.operands().get(index));
    if (value == null) {
      throw Refusals.invalid(
          "Argument %d of %s must be a constant.".formatted(index + 1, measure.function()));
    }
    return value;
  }

  private static String prefix(SqlType type) {
    return type.stored().name().toLowerCase(Locale.ROOT);
  }
}
