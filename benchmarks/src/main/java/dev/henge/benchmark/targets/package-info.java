/** The races that fill the table of targets. */
@NullMarked
package dev.henge.benchmark.targets;

import org.jspecify.annotations.NullMarked;
