package dev.henge.server.sql.function;

import dev.henge.error.HengeException;
import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code CAST}, whether written or implied. */
public final class Casts {
  private Casts() {}

  public static Term cast(Term value, SqlType to, Environment environment) {
    SqlType from = value.type();
    if (from == to) {
      return value;
    }
    if (Terms.isNull(value)) {
      return new Constant(null, to);
    }
    if (from.isSketch() || to.isSketch()) {
      throw Refusals.unsupported("casts of sketches");
    }
    if (!from.isArray() && Terms.valueOf(value) instanceof List<?> list) {
      List<@Nullable Object> items = new ArrayList<>();
      list.forEach(
          item -> items.add(Terms.valueOf(cast(new Constant(item, from), to, environment))));
      return new Constant(items, to);
    }
    Invocation cast = new Invocation("CAST", List.of(value), to, environment);
    if (to.isTime()) {
      Term instant =
          from.isText()
              ? cast.call(SqlType.TIMESTAMP, "timestamp_parse", value, Constant.NULL, cast.zone())
              : Terms.retype(cast(value, SqlType.BIGINT, environment), SqlType.TIMESTAMP);
      if (from.isText() && Terms.isNull(instant)) {
        throw Refusals.invalid(
            "%s is not a time; write it as 2026-01-31 or 2026-01-31 23:59:00."
                .formatted(HengeException.quote(cast.text(0))));
      }
      return to == SqlType.DATE
          ? cast.to("timestamp_floor", instant, Constant.of("P1D"), Constant.NULL, cast.zone())
          : instant;
    }
    if (from.isTime() && to.isText()) {
      return cast.to(
          "timestamp_format",
          value,
          Constant.of(from == SqlType.DATE ? "yyyy-MM-dd" : "yyyy-MM-dd HH:mm:ss"),
          cast.zone());
    }
    if (to == SqlType.BOOLEAN) {
      return from.isText()
          ? cast.to("==", cast.call(from, "lower", value), Constant.of("true"))
          : cast.to("!=", value, Constant.of(0));
    }
    if (from.nativeName().equals(to.nativeName())) {
      return Terms.retype(value, to);
    }
    if (value instanceof Constant constant && !from.isArray() && !to.isArray()) {
      return new Constant(to.coerce(constant.value()), to);
    }
    // Expressions have no floats.
    return cast.to("cast", value, Constant.of(to == SqlType.FLOAT ? "DOUBLE" : to.nativeName()));
  }
}
