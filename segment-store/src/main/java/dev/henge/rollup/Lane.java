package dev.henge.rollup;

import dev.henge.column.Batch;
import dev.henge.column.Cells;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A growing array of longs, zero until set, in pages that are copied on write. A {@link #snapshot}
 * therefore costs a pointer per page, and the writer afterwards copies only the pages it touches.
 */
final class Lane {
  private static final int PAGE_BITS = 10;
  private static final int PAGE_SIZE = 1 << PAGE_BITS;
  private static final int PAGE_MASK = PAGE_SIZE - 1;
  private static final long[] ZEROS = new long[PAGE_SIZE];
  private static final long[] ONES = LongStream.generate(() -> 1).limit(PAGE_SIZE).toArray();

  /** What a lane's values obey, so that reading through them stays in bounds and ends. */
  interface Rule {
    Rule ANY = (index, value) -> true;

    boolean allows(int index, long value);
  }

  private Rule rule = Rule.ANY;
  private long[][] pages = {ZEROS};
  private boolean[] isPrivate = {false};
  private int length;
  private int allocatedPages;
  private long least = Long.MAX_VALUE;
  private long most = Long.MIN_VALUE;

  /**
   * Gives the rule for values that come from a delta. It may look at whatever a delta brings
   * earlier: dictionaries, then logs, keys and states, each in the order of their making.
   */
  void restrict(Rule newRule) {
    rule = newRule;
  }

  boolean allows(int index, long value) {
    return rule.allows(index, value);
  }

  /** One more than the highest index ever set. */
  int length() {
    return length;
  }

  long memoryBytes() {
    return (long) allocatedPages * PAGE_SIZE * Long.BYTES;
  }

  /** Reads an index below {@link #length}. */
  long get(int index) {
    return pages[index >>> PAGE_BITS][index & PAGE_MASK];
  }

  /** Reads a flag. Most lanes of flags never have one raised, and then no page is touched. */
  boolean isRaised(int index) {
    return (least != 0 || most != 0) && get(index) != 0;
  }

  /** Sets an index that is at most {@link #length}. */
  void set(int index, long value) {
    int page = index >>> PAGE_BITS;
    length = Math.max(length, index + 1);
    least = Math.min(least, value);
    most = Math.max(most, value);
    if (page == pages.length) {
      grow();
    }
    if (!isPrivate[page]) {
      if (get(index) == value) {
        return;
      }
      copy(page);
    }
    pages[page][index & PAGE_MASK] = value;
  }

  private void grow() {
    int count = pages.length;
    pages = Arrays.copyOf(pages, 2 * count);
    isPrivate = Arrays.copyOf(isPrivate, 2 * count);
    Arrays.fill(pages, count, 2 * count, ZEROS);
  }

  private void copy(int page) {
    allocatedPages += pages[page] == ZEROS || pages[page] == ONES ? 1 : 0;
    pages[page] = pages[page].clone();
    isPrivate[page] = true;
  }

  /** Starts afresh with so many ones or zeros, which take no memory. */
  void fill(int count, boolean withOnes) {
    pages = new long[(count >>> PAGE_BITS) + 1][];
    Arrays.fill(pages, withOnes ? ONES : ZEROS);
    isPrivate = new boolean[pages.length];
    length = count;
    allocatedPages = 0;
    least = count == 0 ? Long.MAX_VALUE : pages[0][0];
    most = count == 0 ? Long.MIN_VALUE : pages[0][0];
  }

  /** Appends a value and returns its index. */
  int add(long value) {
    set(length, value);
    return length - 1;
  }

  Cells snapshot() {
    Arrays.fill(isPrivate, false);
    return new Snapshot(pages.clone(), least, most);
  }

  /** A snapshot of a lane of null flags, or nothing if none was ever raised. */
  @Nullable Cells flagsSnapshot() {
    return most > 0 ? snapshot() : null;
  }

  /** Whether two snapshots hold a range of indexes in the very same page. */
  static boolean sharePage(Cells first, Cells second, int from, int to) {
    int page = from >>> PAGE_BITS;
    return (to - 1) >>> PAGE_BITS == page
        && first instanceof Snapshot one
        && second instanceof Snapshot other
        && one.pages[page] == other.pages[page];
  }

  private record Snapshot(long[][] pages, long lowerBound, long upperBound) implements Cells {
    @Override
    public long get(int row) {
      return pages[row >>> PAGE_BITS][row & PAGE_MASK];
    }

    @Override
    public void read(Batch batch, long[] target) {
      int count = batch.count();
      if (batch.isRange()) {
        for (int done = 0; done < count; ) {
          int row = batch.row(done);
          int run = Math.min(count - done, PAGE_SIZE - (row & PAGE_MASK));
          System.arraycopy(pages[row >>> PAGE_BITS], row & PAGE_MASK, target, done, run);
          done += run;
        }
      } else {
        int[] rows = batch.rows();
        for (int i = 0; i < count; i++) {
          target[i] = get(rows[i]);
        }
      }
    }
  }
}
