package dev.henge.catalog;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Something that a process asks the catalog to record. The fold decides whether it counts. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "spec", value = Change.SpecPosted.class),
  @JsonSubTypes.Type(name = "streams", value = Change.StreamsOpened.class),
  @JsonSubTypes.Type(name = "flush", value = Change.FlushRequested.class),
  @JsonSubTypes.Type(name = "seal", value = Change.SealPublished.class),
  @JsonSubTypes.Type(name = "lookups", value = Change.LookupsPosted.class),
  @JsonSubTypes.Type(name = "lookupsDeleted", value = Change.LookupsDeleted.class)
})
public sealed interface Change {
  /** An offset in one partition of the topic with the given id. */
  record Position(String topicId, int partition, long offset) {}

  /**
   * Creates a datasource, or gives it the next version of its spec.
   *
   * @param streams where to start in the partitions that exist so far
   */
  record SpecPosted(long postedMillis, JsonNode spec, List<Position> streams) implements Change {}

  /** Starts streams for partitions that have none. */
  record StreamsOpened(String datasource, long generation, List<Position> streams)
      implements Change {}

  /** Asks each stream's owner to seal once it has read up to an offset. */
  record FlushRequested(String datasource, long generation, List<Position> targets)
      implements Change {}

  /**
   * Makes a seal's segments visible, if it starts at its stream's watermark.
   *
   * @param files the segments' names in deep storage, in the manifest's order
   */
  record SealPublished(SealManifest manifest, List<String> files) implements Change {}

  /** Creates or replaces lookups, if the version of every one of them allows it. */
  record LookupsPosted(List<LookupDefinition> lookups) implements Change {}

  /** Deletes the definitions with these ids, and so never one that was posted later. */
  record LookupsDeleted(List<String> ids) implements Change {}
}
