package dev.henge.server.sql.calcite;

import static java.util.Objects.requireNonNull;

import dev.henge.column.Table;
import dev.henge.server.sql.plan.Measure;
import dev.henge.server.sql.plan.Plan;
import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SortKey;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Step;
import dev.henge.server.sql.plan.TableName;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Call;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Term.Input;
import dev.henge.server.sql.plan.Terms;
import dev.henge.server.sql.plan.WindowCall;
import dev.henge.server.sql.schema.Schemas;
import dev.henge.server.sql.text.Shape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Copies Calcite's relational tree into steps, refusing what Henge cannot run. */
final class StepReader {

  private static final Set<String> JOINING = Set.of("STRING_AGG", "LISTAGG");

  private final Schemas schemas;
  private final TermReader terms;
  private final RepeatedQueries repeated = new RepeatedQueries();
  private final Map<TableName, List<Column>> tables = new LinkedHashMap<>();

  StepReader(Shape shape, Schemas schemas) {
    this.schemas = schemas;
    this.terms = new TermReader(shape, this::step);
  }

  Plan read(RelRoot root) {
    List<Term> all = inputs(root.rel);
    List<Term> selected = root.fields.stream().map(field -> all.get(field.getKey())).toList();
    List<Column> columns =
        IntStream.range(0, selected.size())
            .mapToObj(i -> new Column(root.fields.get(i).getValue(), selected.get(i).type()))
            .toList();
    return new Plan(
        new Step.Project(repeated.read(() -> step(root.rel)), selected),
        columns,
        Collections.unmodifiableMap(tables));
  }

  private Step step(RelNode node) {
    return repeated.visit(node, () -> copy(node));
  }

  private Step copy(RelNode node) {
    if (node instanceof TableScan scan) {
      List<String> path = scan.getTable().getQualifiedName();
      TableName table = new TableName(path.get(0), path.get(1));
      return new Step.Read(
          table, tables.computeIfAbsent(table, name -> requireNonNull(schemas.columns(name))));
    }
    if (node instanceof Values values) {
      return new Step.Values(values.getTuples().stream().map(terms::read).toList(), types(node));
    }
    if (node instanceof Filter filter) {
      return where(step(filter.getInput()), Terms.split(terms.read(filter.getCondition()), "AND"));
    }
    if (node instanceof Project project) {
      int width = project.getInput().getRowType().getFieldCount();
      List<WindowCall> windows = new ArrayList<>();
      List<Term> projected = terms.readWithWindows(project.getProjects(), width, windows);
      Step input = step(project.getInput());
      return new Step.Project(
          windows.isEmpty() ? input : new Step.Window(input, width, windows), projected);
    }
    if (node instanceof Aggregate aggregate) {
      return group(aggregate);
    }
    if (node instanceof Sort sort) {
      return sort(sort);
    }
    if (node instanceof Union union) {
      Step all =
          new Step.UnionAll(union.getInputs().stream().map(this::step).toList(), types(node));
      return union.all ? all : new Step.Group(all, inputs(node), List.of(inputs(node)), List.of());
    }
    if (node instanceof Join join && join.getJoinType().projectsRight()) {
      JoinRelType type = join.getJoinType();
      return new Step.Join(
          step(join.getLeft()),
          step(join.getRight()),
          join.getLeft().getRowType().getFieldCount(),
          type.generatesNullsOnRight(),
          type.generatesNullsOnLeft(),
          terms.read(join.getCondition()));
    }
    throw Refusals.unsupported(
        switch (node.getRelTypeName()) {
          case "LogicalMinus" -> "EXCEPT";
          case "LogicalCorrelate", "Uncollect" -> "UNNEST or LATERAL";
          default -> node.getRelTypeName().replace("Logical", "").toUpperCase(Locale.ROOT);
        });
  }

  /** Moves conditions below a join where they can go, so that fewer rows reach it. */
  private static Step where(Step input, List<Term> conditions) {
    if (conditions.isEmpty()) {
      return input;
    }
    if (!(input instanceof Step.Join join)) {
      return new Step.Where(input, Call.of(SqlType.BOOLEAN, "AND", conditions));
    }
    List<Term> left = new ArrayList<>();
    List<Term> right = new ArrayList<>();
    List<Term> within = new ArrayList<>(Terms.split(join.condition(), "AND"));
    List<Term> above = new ArrayList<>();
    for (Term condition : conditions) {
      BitSet read = Terms.inputs(List.of(condition));
      boolean readsRight = read.length() > join.leftWidth();
      boolean readsLeft = !read.get(0, join.leftWidth()).isEmpty();
      if (!readsRight && !join.keepsRight()) {
        left.add(condition);
      } else if (!readsLeft && !join.keepsLeft()) {
        right.add(
            Terms.substitute(
                condition, column -> new Input(column.index() - join.leftWidth(), column.type())));
      } else {
        (join.keepsLeft() || join.keepsRight() ? above : within).add(condition);
      }
    }
    Step joined =
        new Step.Join(
            where(join.left(), left),
            where(join.right(), right),
            join.leftWidth(),
            join.keepsLeft(),
            join.keepsRight(),
            Call.of(SqlType.BOOLEAN, "AND", within));
    return above.isEmpty()
        ? joined
        : new Step.Where(joined, Call.of(SqlType.BOOLEAN, "AND", above));
  }

  private Step group(Aggregate aggregate) {
    List<Term> inputs = inputs(aggregate.getInput());
    Function<List<Integer>, List<Term>> pick =
        indexes -> indexes.stream().map(inputs::get).toList();
    boolean needsTime = aggregate.getAggCallList().stream().anyMatch(StepReader::readsRowTime);
    List<Measure> measures = new ArrayList<>();
    List<Term> results = new ArrayList<>(inputs(aggregate));
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (!call.collation.getFieldCollations().isEmpty() || call.distinctKeys != null) {
        throw Refusals.unsupported("WITHIN GROUP or WITHIN DISTINCT");
      }
      int scale =
          TermReader.summedScale(
              call.getAggregation().getKind(),
              SqlTypeUtil.projectTypes(aggregate.getInput().getRowType(), call.getArgList()));
      int column = aggregate.getGroupCount() + measures.size();
      results.set(column, TermReader.fromUnits(results.get(column), scale));
      List<Term> operands =
          new ArrayList<>(TermReader.toUnits(pick.apply(call.getArgList()), scale));
      if (JOINING.contains(call.getAggregation().getName())
          && isShownAsText(operands.get(0).type())) {
        operands.set(0, Call.of(SqlType.VARCHAR, "CAST", operands.get(0)));
      }
      if (readsRowTime(call)) {
        operands.add(1, new Input(inputs.size(), SqlType.TIMESTAMP));
      }
      measures.add(
          new Measure(
              call.getAggregation().getName() + (readsRowTime(call) ? "_BY" : ""),
              List.copyOf(operands),
              call.isDistinct(),
              call.hasFilter() ? inputs.get(call.filterArg) : Constant.TRUE,
              DruidTypes.fromCalcite(call.getType())));
    }
    Step groups =
        new Step.Group(
            needsTime ? withRowTime(aggregate.getInput()) : step(aggregate.getInput()),
            pick.apply(aggregate.getGroupSet().asList()),
            aggregate.getGroupSets().stream().map(set -> pick.apply(set.asList())).toList(),
            measures);
    return new Step.Project(groups, results);
  }

  /** The engine holds these as numbers. */
  private static boolean isShownAsText(SqlType type) {
    return type.isTime() || type == SqlType.BOOLEAN;
  }

  private static boolean readsRowTime(AggregateCall call) {
    return Set.of("EARLIEST", "LATEST").contains(call.getAggregation().getName());
  }

  /** Appends {@code __time} to an aggregate's operands, which need not mention it. */
  private Step withRowTime(RelNode operands) {
    boolean hasTime = operands.getRowType().getFieldNames().contains(Table.TIME);
    Project project = !hasTime && operands instanceof Project projection ? projection : null;
    RelNode rows = project == null ? operands : project.getInput();
    int time = rows.getRowType().getFieldNames().indexOf(Table.TIME);
    if (time < 0) {
      throw Refusals.invalid(
          "EARLIEST and LATEST need a column named __time. Name another with EARLIEST_BY or LATEST_BY.");
    }
    List<Term> columns =
        new ArrayList<>(project == null ? inputs(rows) : terms.read(project.getProjects()));
    columns.add(new Input(time, SqlType.TIMESTAMP));
    return new Step.Project(step(rows), columns);
  }

  private Step sort(Sort sort) {
    List<Term> inputs = inputs(sort.getInput());
    List<SortKey> keys =
        sort.getCollation().getFieldCollations().stream()
            .map(
                key ->
                    TermReader.sortKey(
                        inputs.get(key.getFieldIndex()), key.direction, key.nullDirection))
            .toList();
    return new Step.Sort(
        step(sort.getInput()),
        keys,
        sort.offset == null ? Constant.NULL : terms.read(sort.offset),
        sort.fetch == null ? Constant.NULL : terms.read(sort.fetch));
  }

  private static List<SqlType> types(RelNode node) {
    return node.getRowType().getFieldList().stream()
        .map(field -> DruidTypes.fromCalcite(field.getType()))
        .toList();
  }

  private static List<Term> inputs(RelNode node) {
    List<SqlType> types = types(node);
    return IntStream.range(0, types.size())
        .<Term>mapToObj(i -> new Input(i, types.get(i)))
        .toList();
  }
}
