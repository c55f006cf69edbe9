package dev.henge.benchmark.contender;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.benchmark.harness.Progress;
import dev.henge.benchmark.http.HttpApi;
import dev.henge.benchmark.process.CpuMeter;
import dev.henge.benchmark.process.PeakMemory;
import dev.henge.benchmark.workload.EventTopic;
import dev.henge.cli.demo.AdEvents;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Loads one datasource into Henge. */
public final class Henge {
  public static final String NAME = "Henge";

  private final HttpApi api;
  private final Optional<ProcessHandle> process;
  private final String datasource;

  /** Without a process, only wall time is measured. */
  public Henge(HttpApi api, Optional<ProcessHandle> process, String datasource) {
    this.api = api;
    this.process = process;
    this.datasource = datasource;
  }

  public boolean holdsDatasource() {
    return api.find(path("segments")).filter(segments -> !segments.isEmpty()).isPresent();
  }

  public Ingestion ingest(EventTopic topic) {
    Progress.say("Henge is ingesting...");
    ObjectNode spec = AdEvents.spec(datasource, topic.name());
    CpuMeter cpu = new CpuMeter(() -> process.stream().toList());
    long startNanos = System.nanoTime();
    api.post("/druid/indexer/v1/supervisor", spec);
    flush();
    Duration wallTime = Duration.ofNanos(System.nanoTime() - startNanos);
    return new Ingestion(
        NAME,
        wallTime,
        cpu.spent(),
        process.map(PeakMemory::bytesOf).orElse(OptionalLong.empty()),
        sumOverSegments("rows"),
        sumOverSegments("bytes"));
  }

  /** Returns once everything in the topic is published. */
  public void flush() {
    api.post(path("flush"));
  }

  public NativeEndpoint endpoint() {
    return new NativeEndpoint(NAME, api, datasource, sumOverSegments("rows"), Map.of());
  }

  private long sumOverSegments(String field) {
    return api.get(path("segments"))
        .valueStream()
        .mapToLong(segment -> segment.required(field).asLong())
        .sum();
  }

  private String path(String resource) {
    return "/henge/v1/datasources/" + datasource + "/" + resource;
  }
}
