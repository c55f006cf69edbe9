/** The demo, and the generated ad events that it shares with the benchmarks. */
@NullMarked
package dev.henge.cli.demo;

import org.jspecify.annotations.NullMarked;
