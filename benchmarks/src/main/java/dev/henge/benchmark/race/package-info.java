/** The rules of the query race, the same for every system: check first, then warm up, then time. */
@NullMarked
package dev.henge.benchmark.race;

import org.jspecify.annotations.NullMarked;
