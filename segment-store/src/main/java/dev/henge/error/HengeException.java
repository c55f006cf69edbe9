package dev.henge.error;

import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user or the operator. */
public class HengeException extends RuntimeException {
  private final ErrorCode code;

  public HengeException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public HengeException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  /** Quotes a user's text for a message, cut short if it is long. */
  public static String quote(String text) {
    return "'" + (text.length() <= 80 ? text : text.substring(0, 80) + "...") + "'";
  }
}
