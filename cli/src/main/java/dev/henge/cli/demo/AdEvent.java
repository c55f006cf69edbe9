package dev.henge.cli.demo;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** One ad impression, as {@link AdEvents} generates it. */
public record AdEvent(
    long timeMillis,
    Placement placement,
    long user,
    int clicks,
    long revenuePaise,
    double bidPrice,
    long latencyMillis,
    long request) {

  /** Which ad was shown where: the event's dimensions. */
  public record Placement(
      String country,
      @Nullable String city,
      String device,
      String surface,
      String browser,
      String exchange,
      String advertiser,
      String creative) {}

  /** The event as UTF-8 JSON. No generated value needs escaping. */
  public byte[] toJson() {
    // An unknown city is left out rather than null, as most producers do.
    String city = placement.city == null ? "" : "\",\"city\":\"" + placement.city;
    String json =
        ("{\"ts\":" + timeMillis)
            + (",\"country\":\"" + placement.country + city)
            + ("\",\"device\":\"" + placement.device)
            + ("\",\"surface\":\"" + placement.surface)
            + ("\",\"browser\":\"" + placement.browser)
            + ("\",\"exchange\":\"" + placement.exchange)
            + ("\",\"advertiser_id\":\"" + placement.advertiser)
            + ("\",\"creative_id\":\"" + placement.creative)
            + ("\",\"user_id\":\"u" + Long.toHexString(user))
            + ("\",\"impressions\":1,\"clicks\":" + clicks)
            + (",\"revenue_paise\":" + revenuePaise)
            + (",\"bid_price\":" + bidPrice)
            + (",\"latency_ms\":" + latencyMillis)
            + (",\"request_id\":\"" + Long.toHexString(request) + "\"}");
    return json.getBytes(StandardCharsets.UTF_8);
  }
}
