/** The systems that a run brings up, and the options that choose them. */
@NullMarked
package dev.henge.benchmark.arena;

import org.jspecify.annotations.NullMarked;
