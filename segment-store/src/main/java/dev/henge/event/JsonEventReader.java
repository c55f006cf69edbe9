package dev.henge.event;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.henge.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one JSON object per record into an event. A single Jackson parser sees the records as one
 * long stream, since making a parser costs as much as using it; it is replaced after an error.
 */
final class JsonEventReader {
  static final int MAX_LIST_LENGTH = 10_000;
  private static final int PREDICTED_FIELDS = 256;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .build();

  private final Event event;
  private final RecordStream stream = new RecordStream();
  private @Nullable JsonParser parser;

  // Jackson returns the same String for the same name, and events repeat their order of fields.
  private final String[] lastNames = new String[PREDICTED_FIELDS];
  private final @Nullable Value[] lastValues = new Value[PREDICTED_FIELDS];

  JsonEventReader(Event event) {
    this.event = event;
  }

  /** Returns false if the record holds only white space. */
  boolean read(byte[] record) throws RejectedEventException {
    if (!stream.begin(record)) {
      return false;
    }
    try {
      JsonParser json = parser != null ? parser : FACTORY.createParser(stream);
      parser = null;
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new RejectedEventException("The record is not a JSON object.");
      }
      readFields(json);
      if (json.releaseBuffered(OutputStream.nullOutputStream()) > 0 || stream.available() > 0) {
        throw new RejectedEventException("The record goes on after its JSON object.");
      }
      parser = json;
      return true;
    } catch (IOException e) {
      // Jackson's lines and columns count from the first record, so they would mislead.
      throw new RejectedEventException("The record is not valid JSON: " + Json.reason(e));
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void readFields(JsonParser json) throws IOException, RejectedEventException {
    int position = 0;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      int slot = position++ & (PREDICTED_FIELDS - 1);
      if (lastNames[slot] != name) {
        lastNames[slot] = name;
        lastValues[slot] = event.find(name);
      }
      Value value = lastValues[slot];
      JsonToken token = json.nextToken();
      if (value == null) {
        json.skipChildren();
      } else if (token == JsonToken.START_ARRAY) {
        readList(json, value);
      } else {
        readSingle(json, token, value);
      }
    }
  }

  private static void readList(JsonParser json, Value list)
      throws IOException, RejectedEventException {
    list.set(Value.Kind.LIST, 0);
    for (JsonToken token = json.nextToken();
        token != JsonToken.END_ARRAY;
        token = json.nextToken()) {
      if (list.size() == MAX_LIST_LENGTH) {
        throw list.unreadable("at most %d values long".formatted(MAX_LIST_LENGTH));
      }
      readSingle(json, token, list.append());
    }
  }

  private static void readSingle(JsonParser json, JsonToken token, Value value) throws IOException {
    switch (token) {
      case VALUE_STRING -> readText(json, value);
      case VALUE_NUMBER_INT -> {
        if (json.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
          readText(json, value);
        } else {
          value.set(Value.Kind.LONG, json.getLongValue());
        }
      }
      case VALUE_NUMBER_FLOAT ->
          value.set(Value.Kind.DOUBLE, Double.doubleToRawLongBits(json.getDoubleValue()));
      case VALUE_TRUE -> value.set(Value.Kind.BOOLEAN, 1);
      case VALUE_FALSE -> value.set(Value.Kind.BOOLEAN, 0);
      case VALUE_NULL -> value.set(Value.Kind.NULL, 0);
      default -> {
        json.skipChildren();
        value.set(Value.Kind.NESTED, 0);
      }
    }
  }

  private static void readText(JsonParser json, Value value) throws IOException {
    value.setText(json.getTextCharacters(), json.getTextOffset(), json.getTextLength());
  }

  /**
   * The current record, without the byte order mark and the white space that files leave around it.
   */
  private static final class RecordStream extends ByteArrayInputStream {
    RecordStream() {
      super(new byte[0]);
    }

    boolean begin(byte[] record) {
      buf = record;
      count = record.length;
      pos =
          count >= 3
                  && record[0] == (byte) 0xef
                  && record[1] == (byte) 0xbb
                  && record[2] == (byte) 0xbf
              ? 3
              : 0;
      while (count > pos && Character.isWhitespace(record[count - 1])) {
        count--;
      }
      return count > pos;
    }
  }
}
