/** Load from many clients and producers at once. */
@NullMarked
package dev.henge.benchmark.traffic;

import org.jspecify.annotations.NullMarked;
