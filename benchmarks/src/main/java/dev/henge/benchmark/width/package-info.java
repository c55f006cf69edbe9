/** Workloads unlike the ad events, and every interface through which Henge is used. */
@NullMarked
package dev.henge.benchmark.width;

import org.jspecify.annotations.NullMarked;
