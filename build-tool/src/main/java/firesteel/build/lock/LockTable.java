package firesteel.build.lock;

import firesteel.build.system.BuildException;
import firesteel.build.system.TomlFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.tomlj.Toml;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** A table of the lock. Every complaint about it names the file, the line and the key. */
final class LockTable {
  private final Path file;
  private final List<String> keys;
  private final TomlTable table;
  private final Set<String> keysRead = new HashSet<>();

  private LockTable(Path file, List<String> keys, TomlTable table) {
    this.file = file;
    this.keys = keys;
    this.table = table;
  }

  static LockTable parse(Path file) throws IOException {
    return new LockTable(file, List.of(), TomlFiles.parse(file, cause -> malformed(file, cause)));
  }

  String name() {
    return keys.get(keys.size() - 1);
  }

  String path() {
    return Toml.joinKeyPath(keys);
  }

  boolean has(String key) {
    return table.contains(List.of(key));
  }

  long number(String key) {
    return value(key, Long.class, "a whole number");
  }

  String text(String key, String pattern, String expected) {
    String text = value(key, String.class, "a quoted string");
    if (!text.matches(pattern)) {
      throw invalid(key, "is \"%s\", but must be %s".formatted(text, expected));
    }
    return text;
  }

  String hex(String key, int digits) {
    return text(key, "\\p{XDigit}{" + digits + "}", digits + " hexadecimal digits")
        .toLowerCase(Locale.ROOT);
  }

  LockTable table(String key) {
    return new LockTable(file, keysTo(key), value(key, TomlTable.class, "a table"));
  }

  /** Reads every entry of this table as a table, whose key must match the pattern. */
  <T> SortedMap<String, T> each(String pattern, String expected, Function<LockTable, T> reader) {
    SortedMap<String, T> entries = new TreeMap<>();
    for (String key : table.keySet()) {
      if (!key.matches(pattern)) {
        throw invalid(key, "must be named for " + expected);
      }
      entries.put(key, reader.apply(table(key)));
    }
    return entries;
  }

  /** Returns what was read from this table, unless a key went unread: it is likely misspelt. */
  <T> T finish(T result) {
    for (String key : table.keySet()) {
      if (!keysRead.contains(key)) {
        throw invalid(key, "is not a key of the lock");
      }
    }
    return result;
  }

  BuildException invalid(String key, String problem) {
    TomlPosition position = table.inputPositionOf(List.of(key));
    String place = position == null ? "" : "line " + position.line() + ": ";
    return malformed(file, place + Toml.joinKeyPath(keysTo(key)) + " " + problem + ".");
  }

  private <T> T value(String key, Class<T> type, String expected) {
    keysRead.add(key);
    Object value = table.get(List.of(key));
    if (!type.isInstance(value)) {
      throw invalid(key, value == null ? "is missing" : "must be " + expected);
    }
    return type.cast(value);
  }

  private List<String> keysTo(String key) {
    List<String> longer = new ArrayList<>(keys);
    longer.add(key);
    return longer;
  }

  private static BuildException malformed(Path file, String cause) {
    return new BuildException(
        "cannot read " + file + ".",
        cause,
        "correct the file, or take the committed one with `git restore upstream.lock`.");
  }
}
