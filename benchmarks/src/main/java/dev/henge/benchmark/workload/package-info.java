/** The job that every system is given: events, the topic that holds them, and queries. */
@NullMarked
package dev.henge.benchmark.workload;

import org.jspecify.annotations.NullMarked;
