/** Druid's expression language and extraction functions: the parser and every function. */
@NullMarked
package dev.henge.expression.language;

import org.jspecify.annotations.NullMarked;
