/** All of Henge in one process, with a real Kafka broker and Connect worker. */
@NullMarked
package dev.henge.cli.dev;

import org.jspecify.annotations.NullMarked;
