package firesteel.build.lock;

import firesteel.build.system.BuildException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tomlj.Toml;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** Changes one line's entry in the text of a lock. Comments, layout and line ends stay. */
public final class LockEditor {
  private final List<String> rows;
  private final String lineEnd;
  private final TomlTable toml;
  private final Set<Integer> removedRows = new HashSet<>();
  private final StringBuilder appended = new StringBuilder();
  private final Line line;

  private LockEditor(String text, Line line) {
    this.rows = new ArrayList<>(List.of(text.split("(?<=\n)")));
    this.lineEnd = text.contains("\r\n") ? "\r\n" : "\n";
    this.toml = Toml.parse(text.replaceFirst("^\uFEFF", ""));
    this.line = line;
  }

  /** Writes a copy of the lock in which the line is added, or replaces the entry of its name. */
  public static void write(Path lock, Line line, Path copy) throws IOException {
    LockEditor editor = new LockEditor(Files.readString(lock), line);
    Line old = Lock.read(lock).lines().get(line.name());
    editor.update(old == null ? Map.of() : values(old));
    Files.writeString(copy, editor.text());
    if (!values(Lock.read(copy).line(line.name())).equals(values(line))) {
      throw new BuildException(
          "cannot change line " + line.name() + " in " + lock + ".",
          "one of its values is written with escapes, or over several lines.",
          "write each value as a plain string, and run again.");
    }
  }

  private void update(Map<List<String>, Map<String, String>> oldTables) {
    Map<List<String>, Map<String, String>> tables = values(line);
    oldTables.forEach(
        (table, entries) -> {
          if (tables.containsKey(table)) {
            entries.forEach((key, value) -> set(table, key, value, tables.get(table).get(key)));
          } else {
            remove(table, entries.keySet());
          }
        });
    tables.keySet().removeAll(oldTables.keySet());
    tables.forEach(this::append);
    groups(line).forEach(this::keepIfEmpty);
  }

  /** The lock must have each group's table, which its last artifact would take away with it. */
  private void keepIfEmpty(String group, SortedMap<String, Artifact> artifacts) {
    TomlPosition position = toml.inputPositionOf(path(List.of(group)));
    if (artifacts.isEmpty() && (position == null || removedRows.contains(position.line() - 1))) {
      append(List.of(group), Map.of());
    }
  }

  private void set(List<String> table, String key, String from, String to) {
    int row = rowOf(table, key);
    String quoted = "(?i)(?<=[\"'])" + Pattern.quote(from) + "(?=[\"'])";
    rows.set(row, rows.get(row).replaceFirst(quoted, Matcher.quoteReplacement(to)));
  }

  private void remove(List<String> table, Set<String> keys) {
    int header = rowOf(table);
    removedRows.add(header);
    keys.forEach(key -> removedRows.add(rowOf(table, key)));
    if (header > 0 && rows.get(header - 1).isBlank()) {
      removedRows.add(header - 1);
    }
  }

  private void append(List<String> table, Map<String, String> entries) {
    appended.append("\n[").append(Toml.joinKeyPath(path(table))).append("]\n");
    entries.forEach((key, value) -> appended.append("%s = \"%s\"\n".formatted(key, value)));
  }

  private int rowOf(List<String> table, String... key) {
    return toml.inputPositionOf(path(table, key)).line() - 1;
  }

  private List<String> path(List<String> table, String... key) {
    return Stream.of(List.of("lines", line.name()), table, List.of(key))
        .flatMap(List::stream)
        .toList();
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < rows.size(); row++) {
      text.append(removedRows.contains(row) ? "" : rows.get(row));
    }
    if (!appended.isEmpty() && !text.toString().endsWith("\n")) {
      text.append(lineEnd);
    }
    return text + appended.toString().replace("\n", lineEnd);
  }

  /** The keys and values of each table, by its path below the line's own. */
  private static Map<List<String>, Map<String, String>> values(Line line) {
    Map<String, String> own = new LinkedHashMap<>();
    own.put("spark", line.spark());
    own.put("commit", line.commit());
    own.put("scala", line.scala());
    Map<List<String>, Map<String, String>> tables = new LinkedHashMap<>();
    tables.put(List.of(), own);
    tables.put(List.of("release"), values(line.release()));
    groups(line)
        .forEach(
            (group, artifacts) ->
                artifacts.forEach(
                    (name, artifact) -> tables.put(List.of(group, name), values(artifact))));
    return tables;
  }

  private static Map<String, String> values(Artifact artifact) {
    Map<String, String> values = new LinkedHashMap<>();
    values.put(artifact.registry().name().toLowerCase(Locale.ROOT), artifact.coordinates());
    values.put("sha256", artifact.sha256());
    return values;
  }

  private static Map<String, SortedMap<String, Artifact>> groups(Line line) {
    Map<String, SortedMap<String, Artifact>> groups = new LinkedHashMap<>();
    if (!line.jars().isEmpty()) {
      groups.put("jars", line.jars());
    }
    groups.put("sources", line.sources());
    groups.put("test-kits", line.testKits());
    groups.put("protoc", line.protoc());
    return groups;
  }
}
