package dev.henge.cube;

import dev.henge.aggregator.Aggregator;
import dev.henge.aggregator.Fold;
import dev.henge.column.Column;
import dev.henge.column.ConstantCells;
import dev.henge.column.Cube;
import dev.henge.column.NumericColumn;
import dev.henge.column.SketchColumn;
import dev.henge.column.Table;
import dev.henge.sketch.SketchType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gives a segment the cubes that its own cardinalities allow, within a share of its size. */
public final class Cubes {
  /** A smaller segment is scanned in a tenth of a millisecond. */
  public static final int FEWEST_ROWS = 4_096;

  private static final int SHARE_OF_BYTES = 16;
  private static final int SHARE_OF_ROWS = 8;
  private static final int SHARE_FOR_SKETCHES = 32;
  private static final int MOST_WITH_SKETCHES = 4;

  // A segment that will last is worth a theta sketch for each value of its smallest dimensions.
  // They take little of deep storage, where they refer to their column's hashes.
  private static final int LASTING_SHARE_FOR_SKETCHES = 3;
  private static final int LASTING_SKETCH_BYTES = 12 << 20;
  private static final int LASTING_SKETCH_ROWS = 96;
  private static final int MOST_LASTING_WITH_SKETCHES = 8;
  private static final int BYTES_PER_VALUE = 5;

  private final Table table;
  private final List<Shape> grains;
  private final List<Axis> axes;
  private final Map<Cube.Total, Column> numbers = new LinkedHashMap<>();
  private final Map<Cube.Total, Column> sketches = new LinkedHashMap<>();

  private Cubes(Table table, List<Aggregator> metrics) {
    this.table = table;
    grains = grains(table);
    axes =
        table.dimensions().stream()
            .flatMap(name -> Stream.ofNullable(Axis.of(table, name)))
            .sorted(Comparator.comparing(Axis::size))
            .toList();
    for (Aggregator metric : metrics) {
      if (metric.fold() instanceof Fold.Count) {
        want(metric.name(), Cube.Combination.SUM);
      } else if (metric.fold() instanceof Fold.Reduce reduce) {
        want(metric.name(), reduce.operation().inCubes());
      } else if (table.column(metric.name()) instanceof SketchColumn column
          // Quantiles depend on the order in which they are merged.
          && column.type().family() != SketchType.Family.QUANTILES) {
        sketches.put(new Cube.Total(metric.name(), Cube.Combination.UNION), column);
      }
    }
    for (String name : table.dimensions()) {
      for (Fold.Operation operation : Fold.Operation.values()) {
        want(name, operation.inCubes());
      }
    }
  }

  /** Returns the smallest first. The table is sorted by time, and takes {@code bytes} to store. */
  public static List<Cube> of(Table table, List<Aggregator> metrics, long bytes) {
    return new Cubes(table, metrics).build(bytes, false);
  }

  /** The same for a compacted segment, which may take longer to write. */
  public static List<Cube> ofLasting(Table table, List<Aggregator> metrics, long bytes) {
    return new Cubes(table, metrics).build(bytes, true);
  }

  private void want(String name, Cube.Combination combination) {
    if (table.column(name) instanceof NumericColumn column) {
      numbers.put(new Cube.Total(name, combination), column);
    }
  }

  private List<Cube> build(long bytes, boolean isLasting) {
    long budget =
        Math.min(
            table.rowCount() / SHARE_OF_ROWS,
            bytes / SHARE_OF_BYTES / (BYTES_PER_VALUE * (numbers.size() + 2L)));
    Cube whole = new Cube(Cube.Grain.EXACT, table, ConstantCells.ONE, numbers);
    List<Cube> cubes = derive(whole, ShapeChoice.of(grains, axes, table.rowCount(), budget));
    if (!sketches.isEmpty()) {
      Map<Cube.Total, Column> all = new LinkedHashMap<>(numbers);
      all.putAll(sketches);
      cubes.addAll(
          derive(
              new Cube(Cube.Grain.EXACT, table, ConstantCells.ONE, all),
              withSketches(bytes, isLasting)));
    }
    cubes.sort(Comparator.comparing(cube -> cube.rows().rowCount()));
    return cubes;
  }

  /** A sketch takes kilobytes, so only the very smallest shapes can have them. */
  private List<Shape> withSketches(long bytes, boolean isLasting) {
    long bytesPerRow =
        sketches.values().stream()
            .mapToLong(column -> ((SketchColumn) column).type().mostImageBytes())
            .sum();
    List<Shape> shapes = new ArrayList<>(grains);
    for (Axis axis : axes) {
      grains.stream()
          .filter(grain -> axis.size() > 1)
          .forEach(grain -> shapes.add(grain.with(axis)));
    }
    shapes.sort(Comparator.comparing(Shape::rows));
    List<Shape> chosen = new ArrayList<>();
    long left = bytes / SHARE_FOR_SKETCHES / bytesPerRow;
    if (isLasting) {
      long budget = Math.min(bytes / LASTING_SHARE_FOR_SKETCHES, LASTING_SKETCH_BYTES);
      left = Math.max(left, Math.min(budget / bytesPerRow, LASTING_SKETCH_ROWS));
    }
    int most = isLasting ? MOST_LASTING_WITH_SKETCHES : MOST_WITH_SKETCHES;
    for (Shape shape : shapes) {
      if (shape.rows() <= left && chosen.size() < most) {
        chosen.add(shape);
        left -= shape.rows();
      }
    }
    return chosen;
  }

  /** Builds the largest first, so that each can be made from the smallest that covers it. */
  private static List<Cube> derive(Cube whole, List<Shape> shapes) {
    Map<Shape, Cube> built = new LinkedHashMap<>();
    for (Shape shape :
        shapes.stream().sorted(Comparator.comparing(Shape::rows).reversed()).toList()) {
      Cube source = whole;
      for (Map.Entry<Shape, Cube> larger : built.entrySet()) {
        source = larger.getKey().covers(shape) ? larger.getValue() : source;
      }
      built.put(shape, new CubeBuilder(source, shape).build());
    }
    return new ArrayList<>(built.values());
  }

  /** Of the grains that cut the rows alike, the finest serves the most queries. */
  private static List<Shape> grains(Table table) {
    List<Shape> shapes = new ArrayList<>();
    int finer = table.rowCount() / SHARE_OF_ROWS;
    for (Cube.Grain grain : Cube.Grain.values()) {
      int buckets = 0;
      for (int row = 0; row < table.rowCount() && buckets < finer; buckets++) {
        row = table.times().ceiling(grain.bucketEnd(table.times().get(row)), row, table.rowCount());
      }
      if (buckets < finer) {
        shapes.add(new Shape(grain, List.of(), buckets));
        finer = buckets;
      }
    }
    return shapes;
  }
}
