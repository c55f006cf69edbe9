package dev.henge.server.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.henge.error.HengeException;
import dev.henge.json.Json;
import dev.henge.json.JsonField;
import dev.henge.server.api.Feature;
import dev.henge.server.security.Access;
import dev.henge.time.Deadline;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.function.BiFunction;

/**
 * Answers several native queries in one request, since a request costs a browser more than a quick
 * query costs the server. It stops early at one that fails and once they prove slow. The caller
 * then sends the rest by themselves, and so learns each one's error and waits for none but its own.
 *
 * @param answering runs one query for a request
 */
public record QueryBatches(BiFunction<Context, JsonNode, byte[]> answering) implements Feature {
  private static final int MAX_QUERIES = 100;
  private static final Duration QUICK = Duration.ofMillis(250);

  @Override
  public void route(RoutesConfig routes) {
    routes.post(
        "/henge/v1/queries",
        request -> request.contentType(JSON).result(answer(request)),
        Access.READER);
  }

  private byte[] answer(Context request) {
    JsonField body = JsonField.root(Json.parse(request.bodyAsBytes()));
    if (!body.node().isArray() || body.node().size() > MAX_QUERIES) {
      throw body.expected("a list of at most %d native queries".formatted(MAX_QUERIES));
    }
    Deadline quick = Deadline.after(QUICK);
    ByteArrayOutputStream replies = new ByteArrayOutputStream();
    replies.write('[');
    for (int i = 0; i < body.node().size() && (i == 0 || !quick.hasPassed()); i++) {
      byte[] reply;
      try {
        reply = answering.apply(request, body.node().get(i));
      } catch (HengeException e) {
        if (i == 0) {
          throw e;
        }
        break;
      }
      if (i > 0) {
        replies.write(',');
      }
      replies.writeBytes(reply);
    }
    replies.write(']');
    return replies.toByteArray();
  }
}
