package dev.henge.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeepStorageTest {
  @TempDir private Path folder;

  @Test
  void shouldGiveBackAFileAndNeverOverwriteIt() throws IOException {
    storage().put("ads/1/segment", UTF_8.encode("first"));
    assertThatThrownBy(() -> storage().put("ads/1/segment", UTF_8.encode("second")))
        .isInstanceOf(IOException.class);
    Path copy = Files.writeString(folder.resolve("copy"), "an older and longer copy");
    storage().download("ads/1/segment", copy);
    assertThat(copy).hasContent("first");
  }

  @Test
  void shouldRefuseANameThatLeadsOutside() {
    assertThatThrownBy(() -> storage().put("../outside", UTF_8.encode("lost")))
        .hasMessageContaining("leads out");
    assertThat(folder.resolve("outside")).doesNotExist();
  }

  @Test
  void shouldNameASchemeThatItDoesNotSupport() {
    assertThatThrownBy(() -> DeepStorage.open("tape:/deep")).hasMessageContaining("'tape'");
  }

  private DeepStorage storage() {
    return DeepStorage.open(folder.resolve("deep").toUri().toString());
  }
}
