package dev.henge.catalog;

import dev.henge.spec.SupervisorSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.PVector;
import org.pcollections.TreePMap;
import org.pcollections.TreePVector;

/**
 * A datasource at one position of the catalog.
 *
 * @param generation tells this datasource from any other that has had or will have its name
 * @param specs every version of the spec; the first is version 1
 * @param streams by partition
 */
public record Datasource(
    String name,
    long generation,
    PVector<SpecVersion> specs,
    PSortedMap<Integer, StreamState> streams,
    Timeline timeline) {
  /** A spec, and the catalog operation that posted it. */
  public record SpecVersion(int number, String operation, SupervisorSpec spec) {}

  static Datasource create(String name, long generation) {
    return new Datasource(name, generation, TreePVector.empty(), TreePMap.empty(), Timeline.EMPTY);
  }

  public SpecVersion current() {
    return specs.get(specs.size() - 1);
  }

  public SupervisorSpec spec() {
    return current().spec();
  }

  /** The name as part of a file name or a Kafka identifier. The generation keeps it unique. */
  public static String slug(String name, long generation) {
    String safe = name.replaceAll("[^a-zA-Z0-9]", "-");
    return safe.substring(0, Math.min(safe.length(), 60)) + "-" + generation;
  }

  /**
   * A spec counts once, and cannot move the datasource to another topic, where offsets would mean
   * nothing.
   */
  Datasource withSpec(String operation, SupervisorSpec spec) {
    boolean counts =
        specs.stream().noneMatch(known -> known.operation.equals(operation))
            && (specs.isEmpty() || spec().topic().equals(spec.topic()));
    return counts
        ? new Datasource(
            name,
            generation,
            specs.plus(new SpecVersion(specs.size() + 1, operation, spec)),
            streams,
            timeline)
        : this;
  }

  Datasource withStreams(List<Change.Position> starts) {
    PSortedMap<Integer, StreamState> opened = streams;
    for (Change.Position start : starts) {
      boolean isSameTopic =
          opened.isEmpty() || opened.firstEntry().getValue().id().topicId().equals(start.topicId());
      if (isSameTopic && !opened.containsKey(start.partition())) {
        opened =
            opened.plus(
                start.partition(),
                new StreamState(streamAt(start), start.offset(), start.offset(), Ledger.ZERO));
      }
    }
    return new Datasource(name, generation, specs, opened, timeline);
  }

  Datasource withFlushTargets(List<Change.Position> targets) {
    PSortedMap<Integer, StreamState> updated = streams;
    for (Change.Position target : targets) {
      StreamState stream = stream(streamAt(target));
      if (stream != null && target.offset() > stream.flushTarget()) {
        updated =
            updated.plus(
                target.partition(),
                new StreamState(stream.id(), stream.watermark(), target.offset(), stream.ledger()));
      }
    }
    return new Datasource(name, generation, specs, updated, timeline);
  }

  /**
   * A seal that does not start at the watermark is a duplicate or follows a gap, and changes
   * nothing.
   */
  Datasource withSeal(SealManifest seal, List<String> files) {
    StreamState stream = stream(seal.stream());
    if (stream == null
        || seal.start() != stream.watermark()
        || seal.end() <= seal.start()
        || files.size() != seal.segments().size()) {
      return this;
    }
    Timeline extended = timeline;
    for (int i = 0; i < files.size(); i++) {
      extended = extended.append(name, generation, files.get(i), seal.segments().get(i));
    }
    StreamState advanced =
        new StreamState(
            stream.id(), seal.end(), stream.flushTarget(), stream.ledger().plus(seal.ledger()));
    return new Datasource(
        name, generation, specs, streams.plus(stream.id().partition(), advanced), extended);
  }

  public @Nullable StreamState stream(StreamId id) {
    StreamState stream = streams.get(id.partition());
    return stream != null && stream.id().equals(id) ? stream : null;
  }

  private StreamId streamAt(Change.Position position) {
    return new StreamId(generation, position.topicId(), position.partition());
  }
}
