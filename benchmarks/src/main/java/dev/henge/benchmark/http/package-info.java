/** The HTTP client through which systems are driven and timed. */
@NullMarked
package dev.henge.benchmark.http;

import org.jspecify.annotations.NullMarked;
