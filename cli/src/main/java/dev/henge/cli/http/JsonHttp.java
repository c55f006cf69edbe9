package dev.henge.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Sends JSON to one server. */
public final class JsonHttp {
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final URI server;

  /** A status and a body. */
  public record Reply(int status, String body) {
    public boolean isSuccess() {
      return status / 100 == 2;
    }
  }

  public JsonHttp(URI server) {
    this.server = server;
  }

  public Reply send(String method, String path, byte[] body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(server.resolve(path))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
    return new Reply(response.statusCode(), response.body());
  }

  /** Returns the reply's JSON, or fails with the server's message. */
  public JsonNode call(String method, String path, String body)
      throws IOException, InterruptedException {
    Reply reply = send(method, path, body.getBytes(UTF_8));
    if (!reply.isSuccess()) {
      throw new HengeException(
          ErrorCode.UNAVAILABLE,
          "%s %s failed with status %d: %s".formatted(method, path, reply.status(), reply.body()));
    }
    return Json.MAPPER.readTree(reply.body());
  }
}
