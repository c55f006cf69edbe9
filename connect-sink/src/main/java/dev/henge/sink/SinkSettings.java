package dev.henge.sink;

import dev.henge.coordination.Installation;
import dev.henge.error.HengeException;
import dev.henge.storage.DeepStorage;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The connector's settings. */
public final class SinkSettings extends AbstractConfig {
  public static final String BOOTSTRAP_SERVERS = "henge.bootstrap.servers";
  public static final String TOPIC_PREFIX = "henge.topic.prefix";
  public static final String DEEP_STORAGE = "henge.deep.storage";
  private static final String KAFKA_PREFIX = "henge.kafka.";
  private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";

  /**
   * Settings of Connect's own that must have these values, or pieces would be altered or read from
   * aborted transactions.
   */
  public static final Map<String, String> REQUIRED =
      Map.of(
          "key.converter",
          BYTES,
          "value.converter",
          BYTES,
          "consumer.override.isolation.level",
          "read_committed");

  static final ConfigDef DEFINITION =
      new ConfigDef()
          .define(
              BOOTSTRAP_SERVERS,
              ConfigDef.Type.STRING,
              ConfigDef.NO_DEFAULT_VALUE,
              new ConfigDef.NonEmptyString(),
              Importance.HIGH,
              "The Kafka cluster that holds Henge's catalog. Other client settings take the prefix "
                  + KAFKA_PREFIX)
          .define(
              DEEP_STORAGE,
              ConfigDef.Type.STRING,
              ConfigDef.NO_DEFAULT_VALUE,
              SinkSettings::checkStorage,
              Importance.HIGH,
              "Where segments are kept, as a file: URI. The query servers must see the same files.")
          .define(
              TOPIC_PREFIX,
              ConfigDef.Type.STRING,
              Installation.DEFAULT_PREFIX,
              SinkSettings::checkPrefix,
              Importance.MEDIUM,
              "The prefix of this Henge's topics. Set topics to this prefix followed by -sealed.");

  SinkSettings(Map<String, String> settings) {
    super(DEFINITION, settings, false);
    problems(settings)
        .forEach(
            (name, problem) -> {
              throw new ConfigException(name + ": " + problem);
            });
  }

  /** What is wrong with the settings that belong to Connect, by name. */
  static Map<String, String> problems(Map<String, String> settings) {
    Map<String, String> problems = new TreeMap<>();
    REQUIRED.forEach(
        (name, value) -> {
          if (!value.equals(settings.get(name))) {
            problems.put(
                name, "Henge's sink must read committed records as they are. Set this to " + value);
          }
        });
    if (!settings.getOrDefault("transforms", "").isBlank()) {
      problems.put(
          "transforms", "A transform could alter or drop a piece of a segment. Remove it.");
    }
    return problems;
  }

  Installation installation() {
    Map<String, Object> kafka = new HashMap<>(originalsWithPrefix(KAFKA_PREFIX));
    kafka.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, getString(BOOTSTRAP_SERVERS));
    return new Installation(kafka, getString(TOPIC_PREFIX));
  }

  DeepStorage deepStorage() {
    return DeepStorage.open(getString(DEEP_STORAGE));
  }

  private static void checkPrefix(String name, @Nullable Object prefix) {
    try {
      new Installation(Map.of(), Objects.toString(prefix, ""));
    } catch (HengeException e) {
      throw new ConfigException(name, prefix, e.getMessage());
    }
  }

  private static void checkStorage(String name, @Nullable Object uri) {
    try {
      if (uri != null) {
        DeepStorage.open((String) uri);
      }
    } catch (IllegalArgumentException e) {
      throw new ConfigException(name, uri, e.getMessage());
    }
  }
}
