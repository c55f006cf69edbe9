package dev.henge.engine;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.ints.IntHeapPriorityQueue;
import java.util.Arrays;
import java.util.List;

/** Picks the first groups by some order, without sorting the rest. */
final class Ranking {
  private Ranking() {}

  /** Returns the first {@code count} candidates in order. It may rearrange {@code candidates}. */
  static int[] first(long count, int[] candidates, List<IntComparator> criteria) {
    IntComparator[] chain = criteria.toArray(IntComparator[]::new);
    IntComparator order =
        (a, b) -> {
          for (IntComparator criterion : chain) {
            int result = criterion.compare(a, b);
            if (result != 0) {
              return result;
            }
          }
          return 0;
        };
    if (count >= candidates.length / 4) {
      IntArrays.mergeSort(candidates, order);
      return Arrays.copyOf(candidates, (int) Math.min(count, candidates.length));
    }
    IntHeapPriorityQueue kept =
        new IntHeapPriorityQueue(Arrays.copyOf(candidates, (int) count), order.reversed());
    for (int i = (int) count; i < candidates.length; i++) {
      if (order.compare(candidates[i], kept.firstInt()) < 0) {
        kept.dequeueInt();
        kept.enqueue(candidates[i]);
      }
    }
    int[] first = new int[(int) count];
    for (int i = first.length - 1; i >= 0; i--) {
      first[i] = kept.dequeueInt();
    }
    return first;
  }
}
