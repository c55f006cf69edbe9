package dev.henge.server.sql.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.henge.json.Json;
import dev.henge.server.sql.SqlResult;
import dev.henge.server.sql.plan.Refusals;
import dev.henge.server.sql.plan.SqlType;
import dev.henge.server.sql.plan.Term.Column;
import dev.henge.time.Timestamps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a result in the format that its request asked for. */
record ResultWriter(SqlRequest request, SqlResult result) {
  private static final int MAX_REPLY_BYTES = 256 << 20;
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\r\n]");

  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .characterEscapes(new BackslashEscapes())
          .rootValueSeparator("")
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .build();

  /** pydruid loses rows after a string that ends in a backslash written the usual way. */
  private static final class BackslashEscapes extends CharacterEscapes {
    private final int[] codes = standardAsciiEscapesForJSON();

    BackslashEscapes() {
      codes['\\'] = ESCAPE_CUSTOM;
    }

    @Override
    public int[] getEscapeCodesForAscii() {
      return codes;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int character) {
      return character == '\\' ? new SerializedString("\\" + "u005c") : null;
    }
  }

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    if (request.format() == ResultFormat.CSV) {
      writeCsv(reply);
    } else {
      writeJson(reply);
    }
    reply.write('\n');
    return reply.toByteArray();
  }

  private void writeCsv(ByteArrayOutputStream reply) {
    Stream.concat(headers().stream(), result.rows().stream().map(this::shown))
        .forEach(
            row -> {
              reply.writeBytes(
                  Arrays.stream(row)
                      .map(ResultWriter::csvField)
                      .collect(Collectors.joining(",", "", "\n"))
                      .getBytes(UTF_8));
              checkSize(reply);
            });
  }

  private static String csvField(@Nullable Object value) {
    String text =
        value == null
            ? ""
            : value instanceof List ? new String(Json.toBytes(value), UTF_8) : value.toString();
    return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  private void writeJson(ByteArrayOutputStream reply) throws IOException {
    try (JsonGenerator json = JSON.createGenerator(reply)) {
      if (request.format().isOneDocument()) {
        json.writeStartArray();
      }
      for (@Nullable Object[] header : request.format().hasObjects() ? objectHeader() : headers()) {
        writeRow(header, json);
      }
      for (@Nullable Object[] row : result.rows()) {
        writeRow(shown(row), json);
        checkSize(reply);
      }
      if (request.format().isOneDocument()) {
        json.writeEndArray();
      }
    }
  }

  private void writeRow(@Nullable Object[] row, JsonGenerator json) throws IOException {
    if (request.format().hasObjects()) {
      json.writeStartObject();
      for (int i = 0; i < row.length; i++) {
        json.writeFieldName(result.columns().get(i).name());
        writeValue(row[i], json);
      }
      json.writeEndObject();
    } else {
      writeValue(Arrays.asList(row), json);
    }
    if (!request.format().isOneDocument()) {
      json.writeRaw('\n');
    }
  }

  private static void writeValue(@Nullable Object value, JsonGenerator json) throws IOException {
    if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object item : list) {
        writeValue(item, json);
      }
      json.writeEndArray();
    } else if (value instanceof JsonNode node) {
      json.writeRawValue(node.toString());
    } else {
      json.writeObject(value);
    }
  }

  private List<@Nullable Object[]> headers() {
    List<@Nullable Object[]> headers = new ArrayList<>();
    if (request.hasNames()) {
      headers.add(result.columns().stream().map(Column::name).toArray());
    }
    if (request.hasNativeTypes()) {
      headers.add(result.columns().stream().map(column -> column.type().nativeName()).toArray());
    }
    if (request.hasSqlTypes()) {
      headers.add(result.columns().stream().map(column -> column.type().sqlName()).toArray());
    }
    return headers;
  }

  private List<@Nullable Object[]> objectHeader() {
    return request.hasNames()
        ? Collections.singletonList(result.columns().stream().map(this::types).toArray())
        : List.of();
  }

  private @Nullable ObjectNode types(Column column) {
    ObjectNode types = Json.MAPPER.createObjectNode();
    if (request.hasNativeTypes()) {
      types.put("type", column.type().nativeName());
    }
    if (request.hasSqlTypes()) {
      types.put("sqlType", column.type().sqlName());
    }
    return types.isEmpty() ? null : types;
  }

  private @Nullable Object[] shown(@Nullable Object[] row) {
    @Nullable Object[] shown = row.clone();
    for (int i = 0; i < row.length; i++) {
      SqlType type = result.columns().get(i).type();
      if (row[i] instanceof Long number && type.isTime()) {
        shown[i] = Timestamps.format(number, request.settings().zone());
      } else if (row[i] instanceof Long number && type == SqlType.BOOLEAN) {
        shown[i] = number != 0;
      } else if (row[i] instanceof String image && type.isSketch()) {
        // Druid writes a sketch as JSON, and that as a string.
        shown[i] = '"' + image + '"';
      } else if (row[i] instanceof List<?> list
          && (!type.isArray() || request.settings().stringifiesArrays())) {
        shown[i] = new String(Json.toBytes(list), UTF_8);
      }
    }
    return shown;
  }

  private static void checkSize(ByteArrayOutputStream reply) {
    if (reply.size() > MAX_REPLY_BYTES) {
      throw Refusals.limit(
          "The reply is larger than the limit of %d MiB. Add a LIMIT."
              .formatted(MAX_REPLY_BYTES >> 20));
    }
  }
}
