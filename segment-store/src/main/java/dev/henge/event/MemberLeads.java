package dev.henge.event;

import dev.henge.text.DictionaryBuilder;
import dev.henge.text.Utf8;
import dev.henge.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The members that have been seen in one place's JSON objects, each known by its lead: the bytes
 * from the brace or the previous value up to its own value.
 */
final class MemberLeads {
  private static final int MAX_LEADS = 4096;
  private static final int MAX_LEAD_BYTES = 256;

  /** One way in which a member has been introduced. */
  static final class Lead {
    final int length;
    final @Nullable Place place;

    /** What followed it the last time. */
    @Nullable Lead next;

    private final long[] words;
    private final long lastMask;

    private Lead(byte[] bytes, int from, int to, @Nullable Place place) {
      this.place = place;
      length = to - from;
      words = new long[(length + Long.BYTES - 1) / Long.BYTES];
      Arrays.setAll(words, word -> Words.get(bytes, from + word * Long.BYTES));
      lastMask = Words.mask(length - (words.length - 1) * Long.BYTES);
    }

    /** It may look at a word past the first byte that differs. */
    boolean isAt(byte[] bytes, int at) {
      int last = words.length - 1;
      for (int word = 0; word != last; word++) {
        if (Words.get(bytes, at + word * Long.BYTES) != words[word]) {
          return false;
        }
      }
      return ((Words.get(bytes, at + last * Long.BYTES) ^ words[last]) & lastMask) == 0;
    }
  }

  /** Stands before an object's first member. */
  final Lead opening = new Lead(new byte[0], 0, 0, null);

  private final Place owner;
  private final Utf8 text = new Utf8();
  private final List<Lead> leads = new ArrayList<>();
  private DictionaryBuilder numbers = new DictionaryBuilder();

  MemberLeads(Place owner) {
    this.owner = owner;
  }

  /** Returns null if the lead is too long to keep. */
  @Nullable Lead find(byte[] bytes, int from, int to, Utf8 name) {
    if (to - from > MAX_LEAD_BYTES) {
      return null;
    }
    if (leads.size() == MAX_LEADS) {
      opening.next = null;
      leads.clear();
      numbers = new DictionaryBuilder();
    }
    int index = numbers.intern(text.set(bytes, from, to - from)) - 1;
    if (index == leads.size()) {
      leads.add(new Lead(bytes, from, to, owner.member(name.toString())));
    }
    return leads.get(index);
  }
}
