/** Helpers for Henge's background threads. */
@NullMarked
package dev.henge.thread;

import org.jspecify.annotations.NullMarked;
