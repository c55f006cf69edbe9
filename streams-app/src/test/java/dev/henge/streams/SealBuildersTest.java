package dev.henge.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SealBuildersTest {
  @Test
  void datasourceWithABacklogOfSlowSealsLeavesAThreadToTheOthers() throws Exception {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    try (SealBuilders builders = new SealBuilders(2)) {
      Executor flooded = builders.newQueue();
      CompletableFuture<?>[] backlog =
          Stream.generate(() -> CompletableFuture.runAsync(gate::join, flooded))
              .limit(10)
              .toArray(CompletableFuture<?>[]::new);

      assertThat(CompletableFuture.supplyAsync(() -> "built", builders.newQueue()))
          .succeedsWithin(Duration.ofMinutes(1));

      gate.complete(null);
      assertThat(CompletableFuture.allOf(backlog)).succeedsWithin(Duration.ofMinutes(1));
    }
  }
}
