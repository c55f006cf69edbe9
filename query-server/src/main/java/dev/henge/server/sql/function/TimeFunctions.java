package dev.henge.server.sql.function;

import dev.henge.error.HengeException;
import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Constant;
import dev.henge.server.sql.plan.Terms;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.joda.time.DateTime;
import org.joda.time.Period;
import org.joda.time.chrono.ISOChronology;

/** Time functions. Every spelling of a floor becomes {@code timestamp_floor} with four operands. */
final class TimeFunctions {
  private static final Map<String, String> PERIODS =
      Map.ofEntries(
          Map.entry("MILLISECOND", "PT0.001S"),
          Map.entry("MILLISECONDS", "PT0.001S"),
          Map.entry("SECOND", "PT1S"),
          Map.entry("MINUTE", "PT1M"),
          Map.entry("HOUR", "PT1H"),
          Map.entry("DAY", "P1D"),
          Map.entry("WEEK", "P1W"),
          Map.entry("MONTH", "P1M"),
          Map.entry("QUARTER", "P3M"),
          Map.entry("YEAR", "P1Y"),
          Map.entry("DECADE", "P10Y"),
          Map.entry("CENTURY", "P100Y"),
          Map.entry("MILLENNIUM", "P1000Y"));

  private TimeFunctions() {}

  static void define(ScalarFunctions functions) {
    for (String name : List.of("CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE")) {
      functions.standard(
          name,
          call ->
              call.cast(
                  new Constant(call.environment().nowMillis(), SqlType.TIMESTAMP), call.type()));
    }
    functions.standard("FLOOR", call -> round(call, "floor"));
    functions.standard("CEIL", call -> round(call, "ceil"));
    functions.standard("EXTRACT", TimeFunctions::extract);
    functions.standard("TIMESTAMPADD", TimeFunctions::add);
    functions.standard("TIMESTAMPDIFF", TimeFunctions::difference);
    functions.add(
        "DATE_TRUNC",
        "st",
        SqlType.TIMESTAMP,
        call -> toUnit(call, "floor", call.get(1), period(call, 0)));
    functions.add(
        "TIME_FLOOR",
        "tsTS",
        SqlType.TIMESTAMP,
        call ->
            call.to(
                "timestamp_floor",
                call.get(0),
                call.get(1),
                call.getOr(2, Constant.NULL),
                call.zone(3)));
    functions.add(
        "TIME_CEIL",
        "tsTS",
        SqlType.TIMESTAMP,
        call ->
            call.to(
                "timestamp_ceil",
                call.get(0),
                call.get(1),
                call.getOr(2, Constant.NULL),
                call.zone(3)));
    functions.add(
        "TIME_SHIFT",
        "tsnS",
        SqlType.TIMESTAMP,
        call -> call.to("timestamp_shift", call.get(0), call.get(1), call.get(2), call.zone(3)));
    functions.add(
        "TIME_EXTRACT",
        "tsS",
        SqlType.BIGINT,
        call ->
            call.to("timestamp_extract", call.get(0), Constant.of(unit(call, 1)), call.zone(2)));
    functions.add(
        "TIME_PARSE",
        "sSS",
        SqlType.TIMESTAMP,
        call ->
            call.to("timestamp_parse", call.get(0), call.getOr(1, Constant.NULL), call.zone(2)));
    functions.add(
        "TIME_FORMAT",
        "tSS",
        SqlType.VARCHAR,
        call ->
            call.to(
                "timestamp_format",
                call.get(0),
                call.getOr(1, Constant.of("yyyy-MM-dd'T'HH:mm:ss.SSSZZ")),
                call.zone(2)));
    functions.add("TIME_IN_INTERVAL", "ts", SqlType.BOOLEAN, TimeFunctions::isInInterval);
    functions.add(
        "MILLIS_TO_TIMESTAMP",
        "n",
        SqlType.TIMESTAMP,
        call -> call.cast(call.get(0), SqlType.TIMESTAMP));
    functions.add(
        "TIMESTAMP_TO_MILLIS", "t", SqlType.BIGINT, call -> call.cast(call.get(0), SqlType.BIGINT));
  }

  private static Term extract(Invocation call) {
    return call.get(1).type().isInterval()
        ? new TimeArithmetic(call).extract(unit(call, 0), call.get(1))
        : call.to("timestamp_extract", call.get(1), Constant.of(unit(call, 0)), call.zone());
  }

  private static Term round(Invocation call, String direction) {
    return call.operands().size() == 1
        ? NumberFunctions.toWhole(call, direction)
        : toUnit(call, direction, call.get(0), period(call, 1));
  }

  /** Periods count from 1970 by default, while centuries and millennia begin with 2001. */
  private static Term toUnit(Invocation call, String direction, Term time, String period) {
    Term origin =
        Period.parse(period).getYears() >= 100
            ? Constant.of(new DateTime(2001, 1, 1, 0, 0, call.environment().zone()).getMillis())
            : Constant.NULL;
    return call.to("timestamp_" + direction, time, Constant.of(period), origin, call.zone());
  }

  private static Term add(Invocation call) {
    return new TimeArithmetic(call)
        .add(Period.parse(period(call, 0)), call.cast(call.get(1), SqlType.BIGINT), time(call, 2));
  }

  private static Term difference(Invocation call) {
    return new TimeArithmetic(call)
        .between(Period.parse(period(call, 0)), time(call, 1), time(call, 2));
  }

  /** A date stays a date. */
  private static Term time(Invocation call, int index) {
    Term operand = call.get(index);
    return operand.type().isTime() ? operand : call.cast(operand, SqlType.TIMESTAMP);
  }

  private static Term isInInterval(Invocation call) {
    try {
      var interval =
          new org.joda.time.Interval(
              call.text(1), ISOChronology.getInstance(call.environment().zone()));
      return Terms.and(
          call.to(">=", call.get(0), Constant.of(interval.getStartMillis())),
          call.to("<", call.get(0), Constant.of(interval.getEndMillis())));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw Refusals.invalid(
          "TIME_IN_INTERVAL needs an ISO 8601 interval such as 2026-01-01/P1M, not %s."
              .formatted(HengeException.quote(call.text(1))));
    }
  }

  private static String unit(Invocation call, int index) {
    return call.text(index).toUpperCase(Locale.ROOT).replace("SQL_TSI_", "");
  }

  private static String period(Invocation call, int index) {
    String period = PERIODS.get(unit(call, index));
    if (period == null) {
      throw Refusals.invalid(
          "%s does not know the unit %s. Use one from MILLISECOND to MILLENNIUM."
              .formatted(call.name(), HengeException.quote(call.text(index))));
    }
    return period;
  }
}
