package dev.henge.engine;

import dev.henge.time.Deadline;
import dev.henge.time.Interval;
import java.util.List;

/** Gives queries the rows of datasources. */
public interface DataSources {
  /**
   * Returns at least the tables that overlap the intervals. A datasource that does not exist has
   * none.
   */
  DataView view(String name, List<Interval> intervals, Deadline deadline);
}
