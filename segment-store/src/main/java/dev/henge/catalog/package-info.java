/** The catalog: a log of changes, and the state that every process folds from it. */
@NullMarked
package dev.henge.catalog;

import org.jspecify.annotations.NullMarked;
