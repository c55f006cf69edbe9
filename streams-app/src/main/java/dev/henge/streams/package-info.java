/** Runs one Kafka Streams application for each datasource in the catalog. */
@NullMarked
package dev.henge.streams;

import org.jspecify.annotations.NullMarked;
