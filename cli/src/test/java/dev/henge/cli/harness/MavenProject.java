package dev.henge.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder in {@code clients} whose POM names the libraries of another release of Kafka. */
public record MavenProject(String name) {
  /** Fetches the libraries, and returns their class path. */
  public String classPath(String kafkaVersion) throws IOException, InterruptedException {
    Path project = Path.of("..", "clients", name);
    String file = "target/classpath-%s.txt".formatted(kafkaVersion);
    ProcessBuilder builder =
        new ProcessBuilder(
                "mvn",
                "-B",
                "-q",
                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
                "-Dkafka.version=" + kafkaVersion,
                "-Dmdep.outputFile=" + file)
            .directory(project.toFile())
            .redirectErrorStream(true);
    builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    Process maven = builder.start();
    String output = new String(maven.getInputStream().readAllBytes(), UTF_8);
    assertThat(maven.waitFor()).as("Maven, which said %s", output).isZero();
    return Files.readString(project.resolve(file));
  }
}
