package dev.henge.server.sql.function;

import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term;
import dev.henge.server.sql.plan.Term.Constant;
import org.joda.time.DateTimeZone;
import org.joda.time.Period;

/**
 * Sums and differences of times. Days and longer units follow the calendar of the request's zone,
 * where a day can have 23 or 25 hours. Shorter units measure the time that passes.
 */
record TimeArithmetic(Invocation call) {
  private static final Term DAY_MILLIS = millis(Period.days(1));
  private static final Term ONE_DAY = Constant.of("P1D");
  private static final Term UTC = Constant.of("UTC");

  /** {@code time + interval}. */
  Term plus(Term time, Term interval) {
    if (interval.type() == SqlType.INTERVAL_MONTHS) {
      return shift(time, Period.months(1), interval);
    }
    if (interval.type() != SqlType.INTERVAL_DAYS || call.environment().zone().isFixed()) {
      return call.to("+", time, interval);
    }
    Term shifted = shift(time, Period.days(1), whole("/", interval, DAY_MILLIS));
    Term rest = whole("%", interval, DAY_MILLIS);
    return rest.equals(Constant.of(0)) ? shifted : call.to("+", shifted, rest);
  }

  /** {@code later - earlier}, as an interval of the call's type. */
  Term minus(Term later, Term earlier) {
    return switch (call.type()) {
      case INTERVAL_MONTHS -> call.to("subtract_months", wallClock(later), wallClock(earlier), UTC);
      case INTERVAL_DAYS -> call.to("-", wallClock(later), wallClock(earlier));
      default -> call.to("-", later, earlier);
    };
  }

  /** {@code TIMESTAMPADD}. */
  Term add(Period unit, Term count, Term time) {
    boolean isFixedLength =
        months(unit) == 0 && (days(unit) == 0 || call.environment().zone().isFixed());
    return isFixedLength
        ? call.to("+", time, whole("*", count, millis(unit)))
        : shift(time, unit, count);
  }

  /** {@code TIMESTAMPDIFF}: the number of whole units. */
  Term between(Period unit, Term from, Term to) {
    if (months(unit) > 0) {
      Term months = whole("subtract_months", wallClock(to), wallClock(from), UTC);
      return call.to("/", months, Constant.of(months(unit)));
    }
    Term span = days(unit) > 0 ? whole("-", wallClock(to), wallClock(from)) : whole("-", to, from);
    return call.to("/", span, millis(unit));
  }

  /** {@code EXTRACT} of an interval. */
  Term extract(String unit, Term interval) {
    if (interval.type() == SqlType.INTERVAL_MONTHS) {
      return switch (unit) {
        case "YEAR" -> call.to("/", interval, Constant.of(12));
        case "MONTH" -> call.to("%", interval, Constant.of(12));
        default -> throw Refusals.unsupported("extracting " + unit + " from an interval of months");
      };
    }
    return switch (unit) {
      case "DAY" -> call.to("/", interval, DAY_MILLIS);
      case "HOUR" -> part(interval, Period.hours(1), 24);
      case "MINUTE" -> part(interval, Period.minutes(1), 60);
      case "SECOND" -> part(interval, Period.seconds(1), 60);
      case "EPOCH" -> call.to("/", interval, millis(Period.seconds(1)));
      default ->
          throw Refusals.unsupported("extracting " + unit + " from an interval of days or less");
    };
  }

  private Term part(Term interval, Period unit, int unitsInNext) {
    return call.to("%", whole("/", interval, millis(unit)), Constant.of(unitsInNext));
  }

  /** A date is the start of its day, which is 01:00 where the clocks skip midnight. */
  private Term shift(Term time, Period unit, Term count) {
    Term shifted =
        call.to("timestamp_shift", time, Constant.of(unit.toString()), count, call.zone());
    return time.type() == SqlType.DATE && !call.environment().zone().isFixed()
        ? call.to("timestamp_floor", shifted, ONE_DAY, Constant.NULL, call.zone())
        : shifted;
  }

  /** What the zone's clocks show, as if in UTC. For a date that is always midnight. */
  private Term wallClock(Term time) {
    if (call.environment().zone().equals(DateTimeZone.UTC)) {
      return time;
    }
    Term shown = whole("timestamp_wall_clock", time, call.zone());
    return time.type() == SqlType.DATE
        ? whole("timestamp_floor", shown, ONE_DAY, Constant.NULL, UTC)
        : shown;
  }

  private Term whole(String function, Term... arguments) {
    return call.call(SqlType.BIGINT, function, arguments);
  }

  private static int months(Period unit) {
    return unit.getYears() * 12 + unit.getMonths();
  }

  private static int days(Period unit) {
    return unit.getWeeks() * 7 + unit.getDays();
  }

  private static Term millis(Period unit) {
    return Constant.of(unit.toStandardDuration().getMillis());
  }
}
