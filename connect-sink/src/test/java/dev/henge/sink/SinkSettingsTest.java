package dev.henge.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings that would lose or alter data are refused by name. */
class SinkSettingsTest {
  private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";

  private final Map<String, String> settings =
      new HashMap<>(
          Map.of(
              "key.converter", BYTES,
              "value.converter", BYTES,
              "consumer.override.isolation.level", "read_committed",
              "henge.bootstrap.servers", "kafka.invalid:9092",
              "henge.deep.storage", "file:///var/lib/henge/deep"));

  @Test
  void documentedSettingsAreValid() {
    assertThat(problems()).isEmpty();
    assertThat(new SinkSettings(settings).installation().catalogTopic()).isEqualTo("henge-catalog");
  }

  @Test
  void prefixedSettingsReachTheCatalogsClients() {
    settings.put("henge.kafka.security.protocol", "SSL");

    assertThat(new SinkSettings(settings).installation().kafka())
        .isEqualTo(Map.of("bootstrap.servers", "kafka.invalid:9092", "security.protocol", "SSL"));
  }

  @ParameterizedTest
  @CsvSource({
    "consumer.override.isolation.level, , read_committed",
    "consumer.override.isolation.level, read_uncommitted, read_committed",
    "key.converter, , ByteArrayConverter",
    "value.converter, org.apache.kafka.connect.json.JsonConverter, ByteArrayConverter",
    "transforms, mask, Remove it",
    "errors.tolerance, all, none",
    "topics, clicks, henge-sealed",
    "topics.regex, henge.*, henge-sealed",
    "henge.deep.storage.s3.endpiont, http://s3.invalid, henge.deep.storage.s3.endpoint",
    "henge.deep.storage, hdfs://namenode/deep, 'hdfs'' is not supported'",
    "henge.deep.storage, /var/lib/henge/deep, no scheme",
    "henge.deep.storage, , Missing",
    "henge.bootstrap.servers, , Missing",
    "henge.kafka.secuirty.protocol, SSL, for connections",
    "henge.kafka.transactional.id, sink, for connections",
    "henge.kafka.sasl.username, henge, sasl.jaas.config",
    "henge.kafka.security.protocol, SASL-SSL, SASL_SSL",
    "henge.kafka.sasl.jaas.config, Module required password=two words, in quotes",
    "henge.kafka.sasl.jaas.config, ${file:/etc/henge/sink.properties:jaas}, config.providers",
    "henge.deep.storage.s3.region, ${env:REGION}, config.providers",
    "henge.topic.prefix, two words, letters"
  })
  void validationAndTheTaskBothRefuse(String name, String value, String advice) {
    settings.compute(name, (key, old) -> value);

    assertThat(problems()).containsOnlyKeys(name);
    assertThat(problems().get(name)).contains(advice);
    assertThatThrownBy(() -> new HengeSinkTask().start(settings))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(name);
  }

  private Map<String, String> problems() {
    Map<String, String> problems = new HashMap<>();
    for (ConfigValue value : new HengeSinkConnector().validate(settings).configValues()) {
      value
          .errorMessages()
          .forEach(message -> problems.merge(value.name(), message, String::concat));
    }
    return problems;
  }
}
