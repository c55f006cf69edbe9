/** Query results in one shape, whichever system gave them, and their comparison. */
@NullMarked
package dev.henge.benchmark.answer;

import org.jspecify.annotations.NullMarked;
