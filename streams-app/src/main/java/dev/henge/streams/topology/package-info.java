/** The topology: events in, pieces of seals and dead letters out. */
@NullMarked
package dev.henge.streams.topology;

import org.jspecify.annotations.NullMarked;
