package dev.henge.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import dev.henge.json.CompressedJson;
import dev.henge.json.Json;
import java.util.UUID;

/**
 * One record of the catalog topic.
 *
 * @param operation names the attempt, so that it counts once however often it is sent
 */
public record CatalogRecord(int format, String operation, Change change) {
  private static final int FORMAT_VERSION = 3;

  public static CatalogRecord of(Change change) {
    return new CatalogRecord(FORMAT_VERSION, UUID.randomUUID().toString(), change);
  }

  public static CatalogRecord decode(byte[] bytes) {
    JsonNode fields = CompressedJson.unwrap(Json.fromBytes(bytes, JsonNode.class));
    int format = fields.path("format").asInt();
    if (format > FORMAT_VERSION) {
      throw new HengeException(
          ErrorCode.FORMAT_TOO_NEW,
          "The catalog has a record of format version %d, and this release reads version %d. Upgrade Henge."
              .formatted(format, FORMAT_VERSION));
    }
    if (format < 1 || !fields.hasNonNull("operation") || !fields.hasNonNull("change")) {
      throw new HengeException(
          ErrorCode.DATA_DAMAGED, "The catalog has a record that Henge did not write.");
    }
    if (format == 1 && fields.at("/change/manifest") instanceof ObjectNode manifest) {
      Ledger.migrate(manifest);
    }
    return Json.fromTree(fields, CatalogRecord.class);
  }

  public byte[] encode() {
    return CompressedJson.wrapIfLarge(Json.toBytes(this), FORMAT_VERSION);
  }
}
