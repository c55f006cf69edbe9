package dev.henge.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.henge.text.Utf8;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jackson is the reference: any feature in the spec makes it read every record. */
class PlainJsonTest {
  private static final String PATHS =
      "flattenSpec:{fields:[{type:'path', name:'x', expr:'$.n.a'}, {type:'path', name:'y', expr:'$.n.b[1]'}]}";
  private static final List<String> NAMES =
      List.of("a", "b", "n", "é", "a\\t", "a_name_of_several_words", "");
  private static final List<String> SCALARS =
      List.of(
          "0",
          "-0",
          "-0.0",
          "7",
          "-12",
          "0.1",
          "19.99",
          "1234567.1234567",
          "0.30000000000000004",
          "1e3",
          "-2.5E-3",
          "1e+400",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808",
          "19223372036854775808",
          "true",
          "false",
          "null",
          "\"\"",
          "\"seven77\"",
          "\"eight888\"",
          "\"sixteen sixteen!\"",
          "\"seventeen of them\"",
          "\"São 東京 😀\"",
          "\"a\\\"b\\\\\"",
          "\"\\n\\r\\t\\/é\"",
          "\"\\u00e9\\b\"",
          "\"}],:\"");
  private static final byte[] DAMAGE =
      "{}[],:\"\\ \n\0\u001f-+.0eEnt/\u007f\u0080\u00c0\u00ed\u00f4\u00ff"
          .getBytes(StandardCharsets.ISO_8859_1);

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dimensionsSpec:{dimensions:['a','b','é','x','y']}",
        "dimensionsSpec:{dimensions:['x','y'], includeAllDimensions:true}"
      })
  void readsWholeAndDamagedRecordsAsJacksonDoes(String dimensions) {
    Decoding quick = new Decoding("inputFormat:{type:'json', " + PATHS + "}", dimensions);
    Decoding general =
        new Decoding(
            "inputFormat:{type:'json', featureSpec:{ALLOW_YAML_COMMENTS:true}, " + PATHS + "}",
            dimensions);
    byte[] empty = "{}".getBytes(UTF_8);
    for (int i = 0; i < 5_000; i++) {
      byte[] record = object(0).getBytes(UTF_8);
      if (i % 2 == 0) {
        record[random.nextInt(record.length)] = DAMAGE[random.nextInt(DAMAGE.length)];
      } else if (i % 7 == 0) {
        record = Arrays.copyOf(record, 1 + random.nextInt(record.length));
      }
      assertThat(quick.read(record)).as(new String(record, UTF_8)).isEqualTo(general.read(record));
      for (int notOffered = 0; notOffered < 7; notOffered++) {
        quick.read(empty);
      }
    }
  }

  @Test
  void takesUsualRecordsHoweverTheirMembersChange() {
    Fields fields = new Fields(name -> false, name -> false);
    Value wanted = fields.declare("a");
    Place root = Place.root(fields, Decoding.of("{type:'json'}", "a").input.format().flatten());
    PlainJson json = new PlainJson();
    for (int i = 0; i < 10_000; i++) {
      byte[] record =
          "{\"k%d\": {\"b\":[1.5e3, \"é\\n\", {}]}, \"a\": %d}".formatted(i, i).getBytes(UTF_8);
      assertThat(json.read(record, 0, record.length, root)).isTrue();
      assertThat(wanted.cell()).isEqualTo(i);
    }
  }

  @Test
  void judgesUtf8AsTheJdkDoes() {
    int[] edges = {
      0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0,
      0xf4, 0xf5, 0xff
    };
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = new byte[1 + random.nextInt(4)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) edges[random.nextInt(edges.length)];
      }
      assertThat(new Utf8().set(bytes, 0, bytes.length).isWellFormed())
          .isEqualTo(Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes));
    }
  }

  private String object(int depth) {
    return several("{", "}", () -> '"' + any(NAMES) + '"' + space() + ":" + space() + value(depth));
  }

  private String value(int depth) {
    return switch (random.nextInt(depth < 3 ? 6 : 4)) {
      case 4 -> object(depth + 1);
      case 5 -> several("[", "]", () -> value(depth + 1));
      default -> any(SCALARS);
    };
  }

  private String several(String opening, String closing, Supplier<String> part) {
    return Stream.generate(() -> space() + part.get() + space())
        .limit(random.nextInt(5))
        .collect(Collectors.joining(",", opening, space() + closing));
  }

  private String space() {
    return random.nextInt(8) > 0 ? "" : any(List.of(" ", "\t ", "\r\n"));
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
