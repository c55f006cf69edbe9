package dev.henge.inference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import dev.henge.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SurveyTest {
  private static final List<String> VALUES =
      List.of(
          "1",
          "2.5",
          "1e3",
          "\"7\"",
          "\"007\"",
          "\"text\"",
          "\"\"",
          "null",
          "true",
          "[1,2]",
          "[]",
          "[{\"a\":1}]",
          "{\"x\":1}",
          "123456789012345678901234567890",
          "\"2026-01-15\"");

  @Test
  void theQuickWayInfersWhatTheGeneralParserDoes() throws IOException {
    Random random = new Random(8);
    for (int trial = 0; trial < 30; trial++) {
      int[] usual = random.ints(4, 0, 11).toArray();
      Survey quick = new Survey();
      Survey general = new Survey();
      int taken = 0;
      for (int row = 0; row < 300; row++) {
        StringBuilder text = new StringBuilder("{\"ts\":" + (1_768_000_000 + row) + ".25");
        for (int field = 0; field < usual.length; field++) {
          int value = random.nextInt(300) == 0 ? random.nextInt(VALUES.size()) : usual[field];
          text.append(random.nextInt(3) == 0 ? "" : ",\"f" + field + "\":" + VALUES.get(value));
        }
        byte[] record = (text + "}").getBytes(UTF_8);
        parse(record, general);
        if (quick.addIfFlat(record)) {
          taken++;
        } else {
          parse(record, quick);
        }
      }

      assertThat(taken).isGreaterThan(200);
      assertThat(quick.records()).isEqualTo(general.records());
      assertThat(TimeColumn.find(quick)).isEqualTo(TimeColumn.find(general));
      assertThat(inferred(quick).dataSchema()).isEqualTo(inferred(general).dataSchema());
    }
  }

  private static void parse(byte[] record, Survey survey) throws IOException {
    try (JsonParser json = Json.MAPPER.createParser(record)) {
      json.nextToken();
      survey.add(json);
    }
  }

  private static InferredSchema inferred(Survey survey) {
    return InferredSchema.of(
        "d", survey, TimeColumn.find(survey), field -> NumberSpelling.POINT, null);
  }
}
