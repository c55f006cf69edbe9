/** Deep storage, where published segments live. */
@NullMarked
package dev.henge.storage;

import org.jspecify.annotations.NullMarked;
