package dev.henge.column;

import dev.henge.sketch.SketchRows;
import dev.henge.sketch.SketchType;

/** A sketch per row. */
public record SketchColumn(SketchType type, SketchRows rows) implements Column {}
