package dev.henge.cli.dev;

import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * A broker's policy that allows only the settings that MSK Serverless does. A topic whose name has
 * {@code no_NAME} in it may not have the setting NAME either.
 */
public final class TopicPolicy implements CreateTopicPolicy, AlterConfigPolicy {
  static final Map<String, String> BROKER_SETTINGS =
      Map.of(
          "create.topic.policy.class.name", TopicPolicy.class.getName(),
          "alter.config.policy.class.name", TopicPolicy.class.getName());

  private static final Set<String> ALLOWED =
      Set.of(
          "cleanup.policy",
          "compression.type",
          "max.compaction.lag.ms",
          "max.message.bytes",
          "message.timestamp.after.max.ms",
          "message.timestamp.before.max.ms",
          "message.timestamp.type",
          "retention.bytes",
          "retention.ms");

  @Override
  public void validate(CreateTopicPolicy.RequestMetadata request) {
    if (request.topic().startsWith("reserved")) {
      throw new PolicyViolationException("That name belongs to another team.");
    }
    if (request.topic().startsWith("explicit") && !request.configs().containsKey("retention.ms")) {
      throw new PolicyViolationException("Every topic must state its retention.");
    }
    if (request.topic().contains("uncompacted") && request.configs().containsValue("compact")) {
      throw new PolicyViolationException("This team has no quota for that.");
    }
    validate(request.topic(), request.configs().keySet());
  }

  @Override
  public void validate(AlterConfigPolicy.RequestMetadata request) {
    validate(request.resource().name(), request.configs().keySet());
  }

  /** The refusal names no setting, as a real one need not. */
  private static void validate(String topic, Set<String> settings) {
    Set<String> allowed = new TreeSet<>(ALLOWED);
    allowed.removeIf(name -> topic.contains("no_" + name));
    if (!topic.startsWith("__") && !allowed.containsAll(settings)) {
      throw new PolicyViolationException("The request breaks the cluster's rules.");
    }
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
