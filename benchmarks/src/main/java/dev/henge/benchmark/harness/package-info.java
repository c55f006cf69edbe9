/**
 * What every part of a benchmark run needs: waiting, failing, reporting progress and cleaning up.
 */
@NullMarked
package dev.henge.benchmark.harness;

import org.jspecify.annotations.NullMarked;
