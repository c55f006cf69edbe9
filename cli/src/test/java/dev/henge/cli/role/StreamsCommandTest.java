package dev.henge.cli.role;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.henge.coordination.peer.PeerSecurity;
import dev.henge.settings.Settings;
import org.junit.jupiter.api.Test;

class StreamsCommandTest {
  @Test
  void shouldNotServeLiveRowsToAnyoneWhereReadersNeedCredentials() {
    Settings guarded = Settings.NONE.with("auth.metrics.token", "a-token-of-some-length");
    assertThatThrownBy(() -> new StreamsCommand().complete(guarded))
        .hasMessageContaining("peer.secret");
    assertThat(
            new StreamsCommand()
                .complete(guarded.with("peer.secret", "a-secret-of-some-length"))
                .has(PeerSecurity.SECRET))
        .isTrue();
  }
}
