package dev.henge.server.sql.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.NumberOutput;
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
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a result in the format that its request asked for. */
final class ResultWriter {
  private static final int MAX_REPLY_BYTES = 256 << 20;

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

  private final SqlRequest request;
  private final SqlResult result;
  private final SerializedString[] names;

  /** Neighbouring rows mostly share their time, which is slow to print. */
  private long lastMillis;

  private String lastTime = "";

  ResultWriter(SqlRequest request, SqlResult result) {
    this.request = request;
    this.result = result;
    names =
        result.columns().stream()
            .map(column -> new SerializedString(column.name()))
            .toArray(SerializedString[]::new);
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
    StringBuilder line = new StringBuilder();
    for (@Nullable Object[] header : headers()) {
      writeLine(header, line, reply);
    }
    for (@Nullable Object[] row : result.rows()) {
      writeLine(shown(row), line, reply);
    }
  }

  private static void writeLine(
      @Nullable Object[] row, StringBuilder line, ByteArrayOutputStream reply) {
    line.setLength(0);
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      if (i > 0) {
        line.append(',');
      }
      if (value instanceof Long number) {
        line.append(number.longValue());
      } else if (value instanceof Double number) {
        line.append(NumberOutput.toString(number, true));
      } else if (value != null) {
        line.append(
            csvField(
                value instanceof List ? new String(Json.toBytes(value), UTF_8) : value.toString()));
      }
    }
    reply.writeBytes(line.append('\n').toString().getBytes(UTF_8));
    checkSize(reply);
  }

  private static String csvField(String text) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '"' || next == ',' || next == '\r' || next == '\n') {
        return '"' + text.replace("\"", "\"\"") + '"';
      }
    }
    return text;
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
        json.writeFieldName(names[i]);
        writeValue(row[i], json);
      }
      json.writeEndObject();
    } else {
      json.writeStartArray();
      for (Object value : row) {
        writeValue(value, json);
      }
      json.writeEndArray();
    }
    if (!request.format().isOneDocument()) {
      json.writeRaw('\n');
    }
  }

  private static void writeValue(@Nullable Object value, JsonGenerator json) throws IOException {
    // Final classes come first: a test for an interface is slow when it fails.
    if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Long number) {
      json.writeNumber(number);
    } else if (value instanceof Double number) {
      json.writeNumber(number);
    } else if (value instanceof List<?> list) {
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
      if (row[i] instanceof Long number) {
        shown[i] = type.isTime() ? time(number) : type == SqlType.BOOLEAN ? number != 0 : number;
      } else if (row[i] instanceof String text) {
        // Druid writes a sketch as JSON, and that as a string.
        shown[i] = type.isSketch() ? '"' + text + '"' : text;
      } else if (row[i] instanceof List<?> list
          && (!type.isArray() || request.settings().stringifiesArrays())) {
        shown[i] = new String(Json.toBytes(list), UTF_8);
      }
    }
    return shown;
  }

  private String time(long millis) {
    if (millis != lastMillis || lastTime.isEmpty()) {
      lastMillis = millis;
      lastTime = Timestamps.format(millis, request.settings().zone());
    }
    return lastTime;
  }

  private static void checkSize(ByteArrayOutputStream reply) {
    if (reply.size() > MAX_REPLY_BYTES) {
      throw Refusals.limit(
          "The reply is larger than the limit of %d MiB. Add a LIMIT."
              .formatted(MAX_REPLY_BYTES >> 20));
    }
  }
}
