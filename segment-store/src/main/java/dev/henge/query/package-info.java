/** Druid's native queries, parsed and validated. */
@NullMarked
package dev.henge.query;

import org.jspecify.annotations.NullMarked;
