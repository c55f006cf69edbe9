package dev.henge.cli.dev;

import java.util.Map;

/** An embedded broker with ACLs and the users admin, henge and connect, without TLS. */
final class Sasl {
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"s3cret\"";

  static final Map<String, String> BROKER =
      Map.of(
          "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
          "sasl.enabled.mechanisms", "PLAIN",
          "sasl.mechanism.inter.broker.protocol", "PLAIN",
          "listener.name.plaintext.plain.sasl.jaas.config",
              LOGIN.formatted("admin")
                  + " user_admin=\"s3cret\" user_henge=\"s3cret\" user_connect=\"s3cret\";",
          "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
          "super.users", "User:admin;User:ANONYMOUS");

  private Sasl() {}

  static String login(String user) {
    return LOGIN.formatted(user) + ";";
  }

  static Map<String, String> client(String user) {
    return Map.of(
        "security.protocol", "SASL_PLAINTEXT",
        "sasl.mechanism", "PLAIN",
        "sasl.jaas.config", login(user));
  }
}
