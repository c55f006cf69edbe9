package dev.henge.event;

import dev.henge.spec.FlattenSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives all the fields of JSON records that have no objects inside, without a schema. */
public final class FlatRecords {
  /** So many records after a declined one are likely to be declined too, and are not tried. */
  private static final int RECORDS_NOT_TRIED = 15;

  private final Fields fields = new Fields(name -> true, name -> false);
  private final Place root = Place.root(fields, FlattenSpec.NONE);
  private final PlainJson json = new PlainJson();
  private int notToTry;

  /**
   * Returns every field that any record has had, in order of appearance and with this record's
   * value, until the next call. Returns null for a record that needs a general parser.
   */
  public @Nullable List<Value> read(byte[] record) {
    if (notToTry > 0 || fields.isCrowded(0)) {
      notToTry = Math.max(0, notToTry - 1);
      return null;
    }
    fields.clear();
    if (json.read(record, 0, record.length, root) && !fields.isCrowded(0) && isFlat()) {
      return fields.wanted();
    }
    notToTry = RECORDS_NOT_TRIED;
    return null;
  }

  private boolean isFlat() {
    for (Value value : fields.wanted()) {
      if (value.kind() == Value.Kind.NESTED) {
        return false;
      }
    }
    return true;
  }
}
