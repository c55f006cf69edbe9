package dev.henge.engine;

import dev.henge.query.Query;
import dev.henge.time.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;

/** Answers native queries over tables. Any number of threads may call it. */
public final class QueryEngine implements AutoCloseable {
  private final Workers workers;
  private final SharedDictionaries dictionaries;
  private final long poolBytes;
  private final AtomicLong pool = new AtomicLong();

  /** An engine that uses every core, and a quarter of the heap for running queries. */
  public QueryEngine() {
    this(Runtime.getRuntime().availableProcessors(), Runtime.getRuntime().maxMemory() / 4);
  }

  /** Half as much memory again holds the translations between tables' dictionaries. */
  public QueryEngine(int threads, long memoryBytes) {
    workers = new Workers(threads);
    dictionaries = new SharedDictionaries(memoryBytes / 2);
    poolBytes = memoryBytes;
  }

  /** Returns the whole reply, as Druid's JSON. */
  public byte[] answer(Query query, DataView data, Deadline deadline) {
    try (QueryBudget budget = new QueryBudget(pool, poolBytes, deadline)) {
      ReplyWriter reply = new ReplyWriter(query.scope(), data, budget);
      NativeQueries queries =
          new NativeQueries(new Grouper(data.tables(), workers, dictionaries, budget), reply);
      if (query instanceof Query.Timeseries timeseries) {
        queries.timeseries(timeseries);
      } else if (query instanceof Query.TopN topN) {
        queries.topN(topN);
      } else if (query instanceof Query.GroupBy groupBy) {
        queries.groupBy(groupBy);
      } else {
        queries.search((Query.Search) query);
      }
      return reply.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    workers.close();
  }
}
