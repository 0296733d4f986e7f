package firesteel.build.lock;

import java.util.Arrays;

/** Some of the lines: 4 for every 4.x, 4.1 for that one, 4.1+ from it on, and 4.0- up to it. */
public record LineRange(String text) {
  public static final String SYNTAX = "\\d+(\\.\\d+)?[+-]?";

  public boolean contains(String line) {
    int[] bound = numbers(text.replaceFirst("[+-]$", ""));
    int order = Arrays.compare(Arrays.copyOf(numbers(line), bound.length), bound);
    return order == 0 || text.endsWith(order > 0 ? "+" : "-");
  }

  private static int[] numbers(String version) {
    return Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
  }
}
