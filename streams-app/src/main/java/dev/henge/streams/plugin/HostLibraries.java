package dev.henge.streams.plugin;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import java.util.List;

/**
 * Checks the libraries that the host's build has chosen. It looks for classes, since vendors number
 * their builds of Kafka in their own ways.
 */
final class HostLibraries {
  private record Need(String className, String release) {}

  private static final List<Need> NEEDS =
      List.of(
          new Need(
              "org.apache.kafka.streams.errors.ProcessingExceptionHandler",
              "kafka-streams 3.9 or later"),
          new Need(
              "org.apache.kafka.clients.admin.RaftVoterEndpoint", "kafka-clients 3.9 or later"),
          // These are deprecated, and so may leave with the next major release.
          new Need(
              "org.apache.kafka.streams.KafkaStreams$CloseOptions", "kafka-streams 3.9 to 4.x"),
          new Need("org.apache.kafka.streams.Topology$AutoOffsetReset", "kafka-streams 3.9 to 4.x"),
          new Need(
              "com.fasterxml.jackson.core.StreamWriteConstraints", "jackson-core 2.16 or later"),
          new Need(
              "com.fasterxml.jackson.databind.cfg.CacheProvider",
              "jackson-databind 2.16 or later"));

  private HostLibraries() {}

  static void requireSupported() {
    for (Need need : NEEDS) {
      try {
        Class.forName(need.className, false, HostLibraries.class.getClassLoader());
      } catch (ClassNotFoundException e) {
        throw new HengeException(
            ErrorCode.INVALID_INPUT,
            "Henge's plugin needs %s, but the application's class path has no %s. Set that version in the application's build."
                .formatted(need.release, need.className),
            e);
      }
    }
  }
}
