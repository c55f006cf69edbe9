/**
 * The Kafka Connect sink that moves seals from the sealed topic to deep storage and the catalog.
 */
@NullMarked
package dev.henge.sink;

import org.jspecify.annotations.NullMarked;
