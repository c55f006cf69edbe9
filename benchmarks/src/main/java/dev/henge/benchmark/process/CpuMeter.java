package dev.henge.benchmark.process;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Adds up the CPU time, user and system, that a changing set of processes spends from now on. */
public final class CpuMeter {
  private final Supplier<List<ProcessHandle>> processes;
  private final Map<Long, Duration> latestByPid = new HashMap<>();
  private final Duration spentBefore;

  public CpuMeter(Supplier<List<ProcessHandle>> processes) {
    this.processes = processes;
    sample();
    spentBefore = total();
  }

  /** Call this often if processes may exit: each counts up to the last sample that saw it. */
  public void sample() {
    for (ProcessHandle process : processes.get()) {
      process.info().totalCpuDuration().ifPresent(time -> latestByPid.put(process.pid(), time));
    }
  }

  /** Empty when there has been no process to meter. */
  public Optional<Duration> spent() {
    sample();
    return latestByPid.isEmpty() ? Optional.empty() : Optional.of(total().minus(spentBefore));
  }

  private Duration total() {
    return latestByPid.values().stream().reduce(Duration.ZERO, Duration::plus);
  }
}
