package dev.henge.benchmark.shape;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.cli.demo.AdEvent;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Flat JSON with a ninth dimension that names the placement, and so has over a million values in a
 * long workload. Its segments span a day, as Druid's guidance on their size asks at this rate.
 */
public record PlacementIds() implements EventShape {
  public static final String DIMENSION = "placement_id";

  @Override
  public String name() {
    return "placements";
  }

  @Override
  public byte[] encode(AdEvent event) {
    StringBuilder json = new StringBuilder(new String(event.toJson(), StandardCharsets.UTF_8));
    json.setLength(json.length() - 1);
    json.append(",\"" + DIMENSION + "\":\"").append(idOf(event.placement())).append("\"}");
    return json.toString().getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public void adapt(ObjectNode spec) {
    spec.withArray("/spec/dataSchema/dimensionsSpec/dimensions").add(DIMENSION);
    spec.withObject("/spec/dataSchema/granularitySpec").put("segmentGranularity", "day");
  }

  @Override
  public Map<String, @Nullable String> dimensions(AdEvent event) {
    Map<String, @Nullable String> dimensions = EventShape.super.dimensions(event);
    dimensions.put(DIMENSION, idOf(event.placement()));
    return dimensions;
  }

  private static String idOf(AdEvent.Placement placement) {
    int traits =
        Objects.hash(
            placement.city(),
            placement.device(),
            placement.surface(),
            placement.browser(),
            placement.exchange());
    long mixed = new SplittableRandom(traits).nextLong() + placement.creative().hashCode();
    return "pl-" + Long.toHexString(new SplittableRandom(mixed).nextLong() >>> 24);
  }
}
