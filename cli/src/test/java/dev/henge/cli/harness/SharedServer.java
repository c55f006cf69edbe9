package dev.henge.cli.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests one running {@link DevServer}, since a start takes seconds. They must leave it
 * running, and use topics and datasources of their own.
 */
public final class SharedServer implements ParameterResolver {
  private record Running(DevServer server) implements AutoCloseable {
    @Override
    public void close() throws IOException, InterruptedException {
      server.close();
      DevServer.delete(server.folder());
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == DevServer.class;
  }

  @Override
  public DevServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(Running.class, key -> start(), Running.class)
        .server();
  }

  private static Running start() {
    try {
      return new Running(new DevServer(Files.createTempDirectory("henge-shared-")).start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
