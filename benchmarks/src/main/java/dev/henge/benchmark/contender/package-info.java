/** The systems under test: how each is loaded and how each is queried. */
@NullMarked
package dev.henge.benchmark.contender;

import org.jspecify.annotations.NullMarked;
