package dev.henge.engine;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.time.Deadline;
import java.util.concurrent.atomic.AtomicLong;

/** What one query may spend: its time, and memory from a pool that all running queries share. */
final class QueryBudget implements AutoCloseable {
  private final AtomicLong pool;
  private final long poolBytes;
  private final Deadline deadline;
  private final AtomicLong taken = new AtomicLong();

  /** {@code pool} counts the bytes in use, which may reach {@code poolBytes}. */
  QueryBudget(AtomicLong pool, long poolBytes, Deadline deadline) {
    this.pool = pool;
    this.poolBytes = poolBytes;
    this.deadline = deadline;
  }

  void checkTime() {
    deadline.check("running the query");
  }

  Deadline deadline() {
    return deadline;
  }

  /** Takes memory, or gives it back, and checks the time too. */
  void spend(long bytes) {
    checkTime();
    taken.addAndGet(bytes);
    if (pool.addAndGet(bytes) > poolBytes && bytes > 0) {
      throw new HengeException(
          ErrorCode.LIMIT_EXCEEDED,
          "The groups and replies of running queries need more than the limit of %d MiB, a quarter of the heap. Group by less, or add a filter or a limit."
              .formatted(poolBytes >> 20));
    }
  }

  @Override
  public void close() {
    pool.addAndGet(-taken.getAndSet(0));
  }
}
