/** A small client for the HTTP APIs that the command itself calls. */
@NullMarked
package dev.henge.cli.http;

import org.jspecify.annotations.NullMarked;
