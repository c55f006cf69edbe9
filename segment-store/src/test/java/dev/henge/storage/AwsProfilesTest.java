package dev.henge.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;

/**
 * The AWS SDK loads the module for each kind of profile by name. Nobody has logged in to these
 * profiles, so it stops at its local cache of tokens, and calls nothing.
 */
class AwsProfilesTest {
  private static final String PROFILES =
      """
      [profile session]
      sso_session = henge-test-never-logged-in
      sso_account_id = 111122223333
      sso_role_name = Reader

      [sso-session henge-test-never-logged-in]
      sso_region = eu-west-1
      sso_start_url = https://henge-test.invalid/start

      [profile legacy]
      sso_region = eu-west-1
      sso_start_url = https://henge-test.invalid/start
      sso_account_id = 111122223333
      sso_role_name = Reader

      [profile console]
      region = eu-west-1
      login_session = arn:aws:iam::111122223333:user/henge-test-never-logged-in
      """;

  @ParameterizedTest
  @CsvSource({
    "session, Unable to load SSO token",
    "legacy, NoSuchFileException",
    "console, henge-test-never-logged-in"
  })
  void shouldLookForTheTokenOfAProfile(String profile, String complaint) {
    ProfileFile file =
        ProfileFile.builder().type(ProfileFile.Type.CONFIGURATION).content(PROFILES).build();
    try (ProfileCredentialsProvider provider =
        ProfileCredentialsProvider.builder().profileFile(file).profileName(profile).build()) {
      assertThatThrownBy(provider::resolveCredentials).hasStackTraceContaining(complaint);
    }
  }
}
