/** The state store that rolls one stream up, logs it, and seals it. */
@NullMarked
package dev.henge.streams.store;

import org.jspecify.annotations.NullMarked;
