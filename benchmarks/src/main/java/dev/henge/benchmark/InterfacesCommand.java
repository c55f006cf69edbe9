package dev.henge.benchmark;

import dev.henge.benchmark.arena.Arena;
import dev.henge.benchmark.arena.ArenaOptions;
import dev.henge.benchmark.width.Interfaces;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "interfaces",
    sortOptions = false,
    description = "Times a small and a large job through each of Henge's interfaces.")
final class InterfacesCommand implements Runnable {
  @Mixin ArenaOptions options = new ArenaOptions(1_000_000, 1);

  @Override
  public void run() {
    try (Arena arena = new Arena(options)) {
      Interfaces.run(arena);
    }
  }
}
