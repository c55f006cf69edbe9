/** Results as Markdown. */
@NullMarked
package dev.henge.benchmark.report;

import org.jspecify.annotations.NullMarked;
