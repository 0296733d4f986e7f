package firesteel.build.system;

import java.io.Closeable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells the user what is going on. Standard output is kept for results that scripts read. */
public final class Progress {
  private static final List<List<String>> TRANSCRIPTS = new CopyOnWriteArrayList<>();

  private Progress() {}

  /** Also adds each step to the list, until the result is closed. */
  public static Closeable copyTo(List<String> transcript) {
    TRANSCRIPTS.add(transcript);
    return () -> TRANSCRIPTS.remove(transcript);
  }

  public static void step(String message) {
    System.err.println(message);
    TRANSCRIPTS.forEach(transcript -> transcript.add(message));
  }

  public static void warn(String message) {
    System.err.println("warning: " + message);
  }
}
