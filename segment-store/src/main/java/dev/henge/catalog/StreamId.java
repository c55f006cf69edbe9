package dev.henge.catalog;

/**
 * One partition of one incarnation of a topic, as one generation of a datasource reads it. Offsets
 * mean nothing outside it.
 */
public record StreamId(long generation, String topicId, int partition) {}
