/** A statement's text: its tokens, its limits, and its shape once the literals are lifted out. */
@NullMarked
package dev.henge.server.sql.text;

import org.jspecify.annotations.NullMarked;
