package dev.henge.cli.plugin;

import dev.henge.streams.plugin.HengePlugin;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;

/** An application that rolls up a topic, with whichever Kafka Streams is on its class path. */
public final class PluginHost {
  private PluginHost() {}

  /** The arguments are the brokers, the topic, a state folder and a spec. */
  public static void main(String[] arguments) {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", arguments[0]);
    settings.put("application.id", arguments[1]);
    settings.put("state.dir", arguments[2]);
    settings.put("processing.guarantee", "exactly_once_v2");
    // A successor waits neither for the session of a killed process nor long for its transaction.
    settings.put("main.consumer.group.instance.id", "only");
    settings.put("producer.transaction.timeout.ms", 4_000);

    HengePlugin henge = new HengePlugin(settings);
    StreamsBuilder builder = new StreamsBuilder();
    henge.rollUp(
        builder.stream(arguments[1], Consumed.with(Serdes.String(), Serdes.String())),
        arguments[3]);
    KafkaStreams streams = new KafkaStreams(builder.build(), settings);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  streams.close();
                  henge.close();
                }));
    henge.start();
    streams.start();
    System.out.println("Started");
  }
}
