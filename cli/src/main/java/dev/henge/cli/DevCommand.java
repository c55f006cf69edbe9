package dev.henge.cli;

import dev.henge.cli.dev.DevCluster;
import dev.henge.cli.dev.DevOptions;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs Henge until it is stopped. */
@Command(
    name = "dev",
    description = "Run everything in one process: Kafka, Connect, ingestion and queries.")
final class DevCommand implements Callable<Integer> {
  @Mixin DevOptions options = new DevOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    DevCluster.run(options, cluster -> System.out.println(cluster.greeting()));
    return 0;
  }
}
