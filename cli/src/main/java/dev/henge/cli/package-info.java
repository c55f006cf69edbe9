/** The henge command. */
@NullMarked
package dev.henge.cli;

import org.jspecify.annotations.NullMarked;
