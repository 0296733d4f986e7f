package firesteel.build.system;

/** Writes values into shell commands that the user will run. */
public final class Shell {
  private Shell() {}

  /** The value as one word, with nothing in it left for the shell to expand. */
  public static String quote(Object value) {
    String text = value.toString();
    return text.matches("[\\w./:@%+=-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
