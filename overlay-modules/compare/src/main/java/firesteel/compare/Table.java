package firesteel.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** A report's text: rows of a title and figures, with notes between them. */
final class Table {
  private static final int LONGEST_TITLE = 48;

  /** A note has one cell. */
  private final List<List<String>> rows = new ArrayList<>();

  void row(String title, List<String> figures) {
    List<String> cells = new ArrayList<>(figures);
    cells.add(0, StringUtils.abbreviateMiddle(plain(title), "...", LONGEST_TITLE));
    rows.add(cells);
  }

  void note(String text) {
    rows.add(List.of("    " + plain(text)));
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; row.size() > 1 && i < row.size(); i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(StringUtils.rightPad(row.get(0), widths[0]));
      for (int i = 1; i < row.size(); i++) {
        line.append(StringUtils.leftPad(row.get(i), widths[i] + 2));
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }

  /** A job's text may hold line breaks, or a terminal's escapes. */
  static String plain(String text) {
    return text.replaceAll("[\\p{Cc}\\s]+", " ").strip();
  }

  static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.2f s", millis / 1000.0);
  }
}
