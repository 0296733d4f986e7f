package firesteel.build.system;

/** Tells the user what is going on. Standard output is kept for results that scripts read. */
public final class Progress {
  private Progress() {}

  public static void step(String message) {
    System.err.println(message);
  }

  public static void warn(String message) {
    System.err.println("warning: " + message);
  }
}
