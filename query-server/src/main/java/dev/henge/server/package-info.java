/** The query server's HTTP API. */
@NullMarked
package dev.henge.server;

import org.jspecify.annotations.NullMarked;
