package firesteel.build.system;

/** A failure that the user can act on: what failed, why, and what to do next. */
public final class BuildException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public BuildException(String error, String cause, String fix) {
    super(labelled("error: ", error) + labelled("cause: ", cause) + labelled("fix:   ", fix));
    this.reason = error.strip() + "\n" + cause.strip();
  }

  /** What failed and why, for a caller that knows a better remedy. */
  public String reason() {
    return reason;
  }

  private static String labelled(String label, String text) {
    return label + text.strip().replace("\n", "\n" + " ".repeat(label.length())) + "\n";
  }
}
