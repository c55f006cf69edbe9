package dev.henge.expression.language;

import dev.henge.error.ErrorCode;
import dev.henge.error.HengeException;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.ValueSource;
import static org.assertj.core.api.Assertions.assertThat;

import static dev.henge.testing.Fixtures.assertFails;

import dev.henge.testing.Fixtures;
import dev.henge.testing.Form;
import dev.henge.testing.Plays;

/** Whatever is too deep or too large must end in an error that names a limit, and soon. */
@Timeout(20)
class ExpressionLimitsTest {
  private static final int FAR_TOO_MANY = 50_000;

  @ParameterizedTest
  @ValueSource(strings = {"(", "-", "!", "abs(", "[", "ms ^ ", "map(x -> ", "ms + ", "ms && "})
  void shouldRefuseDeepNesting(String level) {
    assertFails(ErrorCode.LIMIT_EXCEEDED, () -> scan(level.repeat(FAR_TOO_MANY) + "ms")).contains("limit");
  }

  @Test
  void shouldComputeWhatIsJustWithinTheLimits() {
    assertThat(scan("ms + ".repeat(450) + "ms").at("/0/events/0/v").asLong()).isEqualTo(45_100);
    assertThat(scan("abs(".repeat(240) + "ms" + ")".repeat(240)).at("/0/events/0/v").asLong()).isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"greatest", "coalesce", "case_searched", "array"})
  void shouldTakeManyArgumentsWithoutDeepRecursion(String function) {
    String call = function + "(" + "ms, ".repeat(FAR_TOO_MANY) + "ms)";
    String sum = function.equals("array") ? "array_offset(" + call + ", 0)" : call;
    String present = "nvl(ms, 0)";
    for (String expression : List.of(sum, sum.replace("ms", present))) {
      ObjectNode query = (ObjectNode) Fixtures.query("timeseries", "");
      query.putArray("aggregations").addObject().put("type", "longSum").put("name", "v").put("expression", expression);
      assertThat(Fixtures.answer(query, Plays.tables(Form.LIVE)).at("/0/result/v").asLong()).isEqualTo(474);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {
    "repeat(device, 2000000000)",
    "lpad(device, 2000000000, 'x')",
    "format('%999999999s', device)",
    "replace(repeat(device, 9000), 't', repeat('x', 9000))",
    "replace(repeat(device, 9000), '', repeat('x', 9000))",
    "regexp_replace(repeat(device, 9000), '.', repeat('x', 9000))",
    "array_slice(tags, 0, 2000000000)",
    "fold((x, all) -> concat(all, all), string_to_array(repeat('a,', 99), ','), device)",
    "cartesian_map((a, b) -> a, string_to_array(repeat('a,', 9000), ','), string_to_array(repeat('a,', 9000), ','))",
    "fold((x, all) -> array(all, all), string_to_array(repeat('a,', 99), ','), device)",
    "fold((x, all) -> array(all), string_to_array(repeat('a,', 99000), ','), device)",
    "fold((x, all) -> map(y -> all, [1, 2]), string_to_array(repeat('a,', 99), ','), device)"
  })
  void shouldRefuseAHugeResult(String expression) {
    assertFails(ErrorCode.LIMIT_EXCEEDED, () -> scan(expression)).contains("limit");
  }

  @Test
  void shouldRefuseAHugePattern() {
    for (String pattern : List.of("a".repeat(FAR_TOO_MANY), "((a{900}){900}){900}", "(".repeat(4_000) + "a" + ")".repeat(4_000))) {
      assertFails(ErrorCode.INVALID_INPUT, () -> scan("regexp_like(device, '" + pattern + "')")).contains("limit");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a?", "(a?){999}", "a*b*", "(a|)"})
  void shouldMatchOrRefuseALongPatternOfOptionalParts(String part) {
    String pattern = part.repeat(part.contains("{") ? 1 : 9_990 / part.length());
    try {
      assertThat(scan("regexp_like(device, '" + pattern + "')").at("/0/events/0/v").asInt()).isOne();
    } catch (HengeException refusal) {
      assertThat(refusal).hasMessageContaining("limit");
    }
  }

  @Test
  void shouldMatchWithoutBacktracking() {
    assertThat(scan("regexp_like(repeat('a', 5000), '^(a+)+b$') + like(repeat('a', 5000), '%a%a%a%a%a%a%a%b')").at("/0/events/0/v").asText()).isEqualTo("0");
  }

  @Test
  void shouldRefuseVirtualColumnsThatReferToThemselves() {
    assertFails(ErrorCode.INVALID_INPUT, () -> scan("v + 1")).contains("refers to itself");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ms * 9223372036854775807", "ms ^ 64", "-(-9223372036854775808)"})
  void shouldFailRatherThanWrap(String expression) {
    assertFails(ErrorCode.NUMERIC_OVERFLOW, () -> scan(expression)).contains("64 bits");
  }

  private static JsonNode scan(String expression) {
    ObjectNode query = (ObjectNode) Fixtures.query("scan", "columns:['v'], order:'ascending'");
    query.putArray("virtualColumns").addObject().put("type", "expression").put("name", "v").put("expression", expression);
    return Fixtures.answer(query, Plays.tables(Form.LIVE));
  }
}
