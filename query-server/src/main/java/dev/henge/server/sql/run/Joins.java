package dev.henge.server.sql.run;

import dev.henge.expression.Expression;
import dev.henge.expression.language.ExpressionParser;
import dev.henge.server.sql.function.Casts;
import dev.henge.server.sql.function.Comparisons;
import dev.henge.server.sql.function.ExpressionText;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Step;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Term.Input;
import dev.henge.server.sql.plan.Terms;
import dev.henge.server.sql.translate.Draft;
import dev.henge.server.sql.translate.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drafts a join. If the right side is a lookup, or a result with one row for each key, the left
 * side stays in the engine at any size and reads the right through {@code lookup()}. Any other join
 * fetches both sides and matches them by hashing.
 */
final class Joins {
  /** Two terms, each over its own side, that must be equal. */
  private record Equality(Term left, Term right, boolean matchesNulls) {}

  private final Execution execution;
  private final Drafter drafter;
  private final Step.Join join;
  private final List<Equality> equalities = new ArrayList<>();
  private final List<Term> otherConditions = new ArrayList<>();

  Joins(Execution execution, Drafter drafter, Step.Join join) {
    this.execution = execution;
    this.drafter = drafter;
    this.join = join;
    for (Term condition : Terms.split(join.condition(), "AND")) {
      boolean matchesNulls = Terms.isCall(condition, "IS NOT DISTINCT FROM");
      boolean isEquality =
          (matchesNulls || Terms.isCall(condition, "="))
              && (addEquality(
                      condition.operands().get(0), condition.operands().get(1), matchesNulls)
                  || addEquality(
                      condition.operands().get(1), condition.operands().get(0), matchesNulls));
      // The key of text that is no number is null, though the text is not.
      boolean isSettled =
          isEquality
              && (!matchesNulls
                  || condition.operands().get(0).type().isText()
                      == condition.operands().get(1).type().isText());
      if (!isSettled && !condition.equals(Constant.TRUE)) {
        otherConditions.add(condition);
      }
    }
  }

  private boolean addEquality(Term left, Term right, boolean matchesNulls) {
    BitSet ofLeft = Terms.inputs(List.of(left));
    if (ofLeft.isEmpty()
        || ofLeft.length() > join.leftWidth()
        || Terms.inputs(List.of(right)).nextSetBit(0) < join.leftWidth()) {
      return false;
    }
    return equalities.add(
        new Equality(
            Comparisons.joinKey(left, right.type()),
            Terms.substitute(
                Comparisons.joinKey(right, left.type()),
                input -> new Input(input.index() - join.leftWidth(), input.type())),
            matchesNulls));
  }

  Draft draft(BitSet needed) {
    BitSet read = Drafter.with(needed, List.of(join.condition()));
    Draft left = drafter.draft(join.left(), read.get(0, join.leftWidth()));
    Draft right =
        drafter.draft(
            join.right(), read.get(join.leftWidth(), Math.max(read.length(), join.leftWidth())));
    boolean isByOneKey =
        equalities.size() == 1
            && !equalities.get(0).matchesNulls
            && !join.keepsRight()
            && (otherConditions.isEmpty() || !join.keepsLeft());
    if (isByOneKey
        && right.origin() instanceof Origin.LookupEntries lookup
        && right.grouping() == null
        && !right.isPaged()
        && drafter.bind(equalities.get(0).right, right.outputs()).equals(lookup.columns().get(0))) {
      return throughLookup(left.unpaged(), right, lookup);
    }
    List<@Nullable Object[]> rightRows = execution.intermediate(withKeys(right, Equality::right));
    List<SqlType> rightTypes = right.outputs().stream().map(Term::type).toList();
    if (isByOneKey && fitsLookups(rightRows, rightTypes)) {
      return throughRows(left.unpaged(), rightRows, rightTypes);
    }
    List<SqlType> types =
        Stream.concat(left.outputs().stream().map(Term::type), rightTypes.stream()).toList();
    List<Term> columns =
        IntStream.range(0, types.size())
            .<Term>mapToObj(i -> new Column(String.valueOf(i), types.get(i)))
            .toList();
    Expression residual =
        ExpressionParser.parse(
            ExpressionText.of(otherConditions(columns)), execution.environment().lookups());
    HashJoin operator =
        new HashJoin(
            execution,
            join,
            rightTypes.size(),
            equalities.stream().map(Equality::matchesNulls).toList(),
            row ->
                residual.evaluate(column -> row[Integer.parseInt(column)]) instanceof Number truth
                    && truth.longValue() != 0);
    return execution.hold(
        types, operator.run(execution.intermediate(withKeys(left, Equality::left)), rightRows));
  }

  private Draft withKeys(Draft side, Function<Equality, Term> key) {
    return side.project(
        Stream.concat(
                side.outputs().stream(),
                equalities.stream()
                    .map(equality -> drafter.bind(key.apply(equality), side.outputs())))
            .toList());
  }

  private Term otherConditions(List<Term> columns) {
    return Terms.and(
        otherConditions.stream().map(condition -> drafter.bind(condition, columns)).toList());
  }

  private Draft throughLookup(Draft left, Draft right, Origin.LookupEntries lookup) {
    Term key = leftKey(left);
    Term value = lookUp(key, lookup.name());
    UnaryOperator<Term> overLeft =
        term ->
            replaceColumns(term, column -> column.equals(lookup.columns().get(0)) ? key : value);
    Term isMatch = Terms.and(Terms.notNull(value), overLeft.apply(right.where()));
    List<Term> outputs =
        right.outputs().stream()
            .map(overLeft)
            .map(
                output ->
                    !join.keepsLeft()
                            || Terms.isNull(output)
                            || (output.equals(value) && right.where().equals(Constant.TRUE))
                        ? output
                        : Call.of(output.type(), "case_searched", isMatch, output, Constant.NULL))
            .toList();
    return extend(left, outputs, isMatch);
  }

  private static Term replaceColumns(Term term, UnaryOperator<Term> replacement) {
    if (term instanceof Call call) {
      return Call.of(
          call.type(),
          call.name(),
          call.operands().stream().map(operand -> replaceColumns(operand, replacement)).toList());
    }
    return term instanceof Column ? replacement.apply(term) : term;
  }

  /** A lookup maps text to text, so the keys must have one spelling and the values be scalars. */
  private boolean fitsLookups(List<@Nullable Object[]> rows, List<SqlType> types) {
    SqlType left = equalities.get(0).left.type();
    SqlType right = equalities.get(0).right.type();
    Set<Object> keys = new HashSet<>();
    return ((left.isText() && right.isText()) || (left.isLong() && right.isLong()))
        && rows.stream()
            .allMatch(
                row ->
                    Arrays.stream(row)
                        .noneMatch(
                            cell ->
                                cell instanceof List
                                    || (cell instanceof Number number
                                        && !Double.isFinite(number.doubleValue()))))
        && rows.stream().map(row -> row[types.size()]).filter(Objects::nonNull).allMatch(keys::add);
  }

  private Draft throughRows(Draft left, List<@Nullable Object[]> rows, List<SqlType> types) {
    Term key = leftKey(left);
    List<Term> columns = new ArrayList<>();
    for (int column = 0; column <= types.size(); column++) {
      Map<String, String> entries = new HashMap<>();
      for (@Nullable Object[] row : rows) {
        if (row[types.size()] != null && row[column] != null) {
          entries.put(String.valueOf(row[types.size()]), String.valueOf(row[column]));
        }
      }
      columns.add(lookUp(key, execution.register(entries)));
    }
    List<Term> outputs =
        IntStream.range(0, types.size())
            .mapToObj(
                i -> {
                  SqlType type = types.get(i);
                  return Terms.retype(
                      Casts.cast(
                          columns.get(i), SqlType.of(type.stored()), execution.environment()),
                      type);
                })
            .toList();
    return extend(left, outputs, Terms.notNull(columns.get(types.size())));
  }

  private Term leftKey(Draft left) {
    Term key = drafter.bind(equalities.get(0).left, left.outputs());
    return Casts.cast(
        key.type().isLong() ? Terms.retype(key, SqlType.BIGINT) : key,
        SqlType.VARCHAR,
        execution.environment());
  }

  private Term lookUp(Term key, String lookup) {
    return execution
        .environment()
        .call(SqlType.VARCHAR, "lookup", List.of(key, Constant.of(lookup)));
  }

  private Draft extend(Draft left, List<Term> rightOutputs, Term isMatch) {
    List<Term> outputs = Stream.concat(left.outputs().stream(), rightOutputs.stream()).toList();
    return left.project(outputs)
        .filter(join.keepsLeft() ? Constant.TRUE : Terms.and(isMatch, otherConditions(outputs)));
  }
}
