package dev.henge.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.json.Json;
import dev.henge.json.JsonField;
import dev.henge.time.Granularities;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.joda.time.Period;
import org.joda.time.chrono.ISOChronology;

/**
 * A datasource's spec.
 *
 * @param taskCount the number of stream threads
 * @param sealAge how long a row may wait before it is sealed
 * @param ignored the parts of the posted document that have no effect
 */
public record SupervisorSpec(
    DataSchema schema,
    String topic,
    boolean startsAtEarliest,
    int taskCount,
    int maxRowsPerSegment,
    Duration sealAge,
    List<String> ignored) {
  private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1,249}");
  private static final Duration DEFAULT_SEAL_AGE = Duration.ofMinutes(10);

  /** Reads a spec whose three parts are under {@code spec}, or at the top as in older Druid. */
  public static SupervisorSpec parse(JsonNode document) {
    JsonField root = JsonField.root(document).require();
    JsonField type = root.get("type");
    if (!type.textOr("kafka").equals("kafka")) {
      throw type.unsupported();
    }
    root.refuse("suspended");
    JsonField parts = root.get("spec").isPresent() ? root.get("spec") : root;
    DataSchema schema = DataSchema.parse(parts.get("dataSchema"));

    JsonField io = parts.get("ioConfig").require();
    io.ignore("type");
    io.refuse(
        "topicPattern",
        "lateMessageRejectionPeriod",
        "lateMessageRejectionStartDateTime",
        "earlyMessageRejectionPeriod");
    JsonField topic = io.get("topic");
    if (!TOPIC.matcher(topic.text()).matches()) {
      throw topic.expected("the name of a Kafka topic");
    }
    JsonField format = io.get("inputFormat");
    if (!format.get("type").textOr("json").equals("json")) {
      throw format.get("type").unsupported();
    }
    format.refuse("flattenSpec", "featureSpec");

    JsonField tuning = parts.get("tuningConfig");
    tuning.ignore("type");
    JsonField age = tuning.get("intermediateHandoffPeriod");
    boolean startsAtEarliest = io.get("useEarliestOffset").booleanOr(true);
    int taskCount = io.get("taskCount").integerOr(1, 1, 256);
    int maxRows = tuning.get("maxRowsPerSegment").integerOr(5_000_000, 1, Integer.MAX_VALUE);
    Duration sealAge =
        age.isPresent()
            ? Duration.ofMillis(ISOChronology.getInstanceUTC().add(Granularities.period(age), 0, 1))
            : DEFAULT_SEAL_AGE;
    List<String> ignored =
        Stream.of(root, parts, io, format, tuning)
            .flatMap(part -> part.unread().stream())
            .map(JsonField::path)
            .toList();
    return new SupervisorSpec(
        schema, topic.text(), startsAtEarliest, taskCount, maxRows, sealAge, ignored);
  }

  /** The spec as it is kept: only what has an effect, and so never the consumer's credentials. */
  public ObjectNode toJson() {
    ObjectNode document = Json.MAPPER.createObjectNode().put("type", "kafka");
    ObjectNode parts = document.putObject("spec");
    parts.set("dataSchema", schema.source());
    parts
        .putObject("ioConfig")
        .put("topic", topic)
        .put("useEarliestOffset", startsAtEarliest)
        .put("taskCount", taskCount)
        .putObject("inputFormat")
        .put("type", "json");
    parts
        .putObject("tuningConfig")
        .put("type", "kafka")
        .put("maxRowsPerSegment", maxRowsPerSegment)
        .put("intermediateHandoffPeriod", ageAsPeriod());
    return document;
  }

  /** Joda-Time holds each part of a period in an int, which seconds alone could overflow. */
  private String ageAsPeriod() {
    return new Period(sealAge.toMillis()).toString();
  }
}
