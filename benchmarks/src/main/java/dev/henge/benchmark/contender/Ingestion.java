package dev.henge.benchmark.contender;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What it cost one system to read a topic and publish all of it.
 *
 * @param cpuTime empty when the system's processes cannot be metered from here
 */
public record Ingestion(
    String system,
    Duration wallTime,
    Optional<Duration> cpuTime,
    OptionalLong peakResidentBytes,
    long storedRows,
    long storedBytes) {}
