/** Decoding a record's bytes into reusable values. */
@NullMarked
package dev.henge.event;

import org.jspecify.annotations.NullMarked;
