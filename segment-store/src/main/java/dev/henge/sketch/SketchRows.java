package dev.henge.sketch;

/**
 * The sketches of a column. Most rows have seen few values and list their items; a busy row may
 * hold an image.
 */
public interface SketchRows {
  /** Adds the row's items or image to {@code target}. */
  void addTo(ItemSink target, int row);
}
