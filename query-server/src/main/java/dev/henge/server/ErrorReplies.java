package dev.henge.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.json.Json;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns every failure into Druid's error body, with the fields of both its older and its newer
 * form.
 */
final class ErrorReplies {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorReplies.class);

  private ErrorReplies() {}

  static void reply(Exception failure, Context request) {
    if (failure instanceof HengeException known) {
      reply(known.code(), known.code().status(), String.valueOf(known.getMessage()), request);
    } else if (failure instanceof HttpResponseException refusal && refusal.getStatus() == 413) {
      reply(
          ErrorCode.LIMIT_EXCEEDED,
          413,
          "The body is larger than the limit of %d MiB."
              .formatted(QueryServer.MAX_BODY_BYTES >> 20),
          request);
    } else if (failure instanceof HttpResponseException refusal) {
      reply(
          refusal.getStatus() == 404 ? ErrorCode.NOT_FOUND : ErrorCode.INVALID_INPUT,
          refusal.getStatus(),
          String.valueOf(refusal.getMessage()),
          request);
    } else {
      LOG.error("{} {} failed", request.method(), request.path(), failure);
      reply(
          ErrorCode.INTERNAL,
          ErrorCode.INTERNAL.status(),
          "Henge failed unexpectedly; its log has the details. " + failure,
          request);
    }
  }

  private static void reply(ErrorCode code, int status, String message, Context request) {
    ObjectNode body =
        Json.MAPPER
            .createObjectNode()
            .put("error", code.title())
            .put("errorMessage", message)
            .put("errorClass", HengeException.class.getName())
            .putNull("host")
            .put("errorCode", code.name())
            .put("persona", status < 500 ? "USER" : "OPERATOR")
            .put("category", code.category());
    body.putObject("context");
    request.status(status).contentType(QueryServer.JSON).result(Json.toBytes(body));
  }
}
