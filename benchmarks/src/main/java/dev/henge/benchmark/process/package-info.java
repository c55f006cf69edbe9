/** Starting, finding and metering the processes of the systems under test. */
@NullMarked
package dev.henge.benchmark.process;

import org.jspecify.annotations.NullMarked;
