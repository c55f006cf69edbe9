/** The {@code henge bench} command line, and the set-up that its races share. */
@NullMarked
package dev.henge.benchmark;

import org.jspecify.annotations.NullMarked;
