package firesteel.build.upstream;

import firesteel.build.system.BuildException;
import firesteel.build.system.TomlFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/**
 * Which of Spark's suites to run, from {@code tests/upstream/suites.toml}.
 *
 * @param scala simple names of classes
 * @param python ends of paths, each with any {@code ::Class::test} after it
 */
public record Selection(List<String> scala, List<String> python, Set<String> exceptions) {
  public static Selection read(Path file) throws IOException {
    TomlParseResult toml = TomlFiles.parse(file, cause -> malformed(file, cause));
    TomlTable exceptions = toml.getTableOrEmpty("exceptions");
    for (String test : exceptions.keySet()) {
      if (!(exceptions.get(List.of(test)) instanceof String reason) || reason.isBlank()) {
        throw malformed(file, "the exception \"" + test + "\" has no reason.");
      }
    }
    return new Selection(names(toml, "scala"), names(toml, "python"), exceptions.keySet());
  }

  /** Keeps the suites whose names hold any of the words, or all if there are none. */
  public Selection narrowedTo(List<String> words) {
    for (String word : words) {
      if (matching(scala, List.of(word)).isEmpty() && matching(python, List.of(word)).isEmpty()) {
        throw new BuildException(
            "there is no suite " + word + ".",
            "no name in tests/upstream/suites.toml holds that text.",
            "name one from that file, or none to run them all.");
      }
    }
    return words.isEmpty()
        ? this
        : new Selection(matching(scala, words), matching(python, words), exceptions);
  }

  private static BuildException malformed(Path file, String cause) {
    return new BuildException(
        "cannot read " + file + ".", cause, "correct it as its comments say.");
  }

  private static List<String> matching(List<String> names, List<String> words) {
    return names.stream().filter(name -> words.stream().anyMatch(name::contains)).toList();
  }

  private static List<String> names(TomlTable toml, String key) {
    return toml.getArrayOrEmpty(key).toList().stream().map(Object::toString).toList();
  }
}
