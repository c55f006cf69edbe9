package dev.henge.cli.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * A seeded, endless source of ad impressions. Not thread-safe.
 *
 * <p>Popular placements repeat within a minute and most others do not, so ten million events over
 * six hours roll up to about 2.56 million rows.
 */
public final class AdEvents {
  private static final Zipf USERS = Zipf.of(3_000_000, 0.6);

  /** Spreads user ranks out, so that ids are as long and as disorderly as real ones. */
  private static final long USER_SPREAD = 0x9E3779B1L;

  private static final double LATE_SHARE = 0.01;
  private static final int MAX_LATENESS_MILLIS = 120_000;
  private static final double CLICK_RATE = 0.025;

  private final RandomGenerator random;
  private final Placements placements;

  public AdEvents(long seed) {
    random = new SplittableRandom(seed);
    placements = new Placements(random.nextLong());
  }

  /** The supervisor spec that rolls these events up by minute, into hourly segments. */
  public static ObjectNode spec(String datasource, String topic) {
    try (InputStream template = AdEvents.class.getResourceAsStream("ad-events.spec.json")) {
      ObjectNode spec = new ObjectMapper().readValue(template, ObjectNode.class);
      spec.withObject("/spec/dataSchema").put("dataSource", datasource);
      spec.withObject("/spec/ioConfig").put("topic", topic);
      return spec;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The next event as UTF-8 JSON, stamped with this time or, rarely, up to two minutes earlier. */
  public byte[] next(long timeMillis) {
    return nextEvent(timeMillis, Long.MIN_VALUE).toJson();
  }

  /** The next event, which even when late is stamped no earlier than {@code earliestMillis}. */
  public AdEvent nextEvent(long timeMillis, long earliestMillis) {
    int latenessMillis = happens(LATE_SHARE) ? random.nextInt(MAX_LATENESS_MILLIS) : 0;
    int clicks = happens(CLICK_RATE) ? 1 : 0;
    long revenuePaise = 1 + exponential(25);
    double bidPrice = random.nextInt(5, 2_005) / 100.0;
    long latencyMillis = 8 + exponential(30);
    return new AdEvent(
        Math.max(earliestMillis, timeMillis - latenessMillis),
        placements.draw(random),
        USERS.draw(random) * USER_SPREAD,
        clicks,
        revenuePaise,
        bidPrice,
        latencyMillis,
        random.nextLong());
  }

  private boolean happens(double probability) {
    return random.nextDouble() < probability;
  }

  // The JDK's nextExponential() has changed between releases, which would change a seed's events.
  private long exponential(double mean) {
    return (long) (-mean * StrictMath.log(1 - random.nextDouble()));
  }
}
