package firesteel.build.feature;

import firesteel.build.lock.LineRange;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.TomlFiles;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tomlj.TomlParseResult;

/** The features of a checkout, each described by {@code features/<name>/feature.toml}. */
public record Features(List<Feature> all) {
  private static final String OVERLAY = "overlay";
  private static final String LINES = "lines";

  public static Features read(Path root) throws IOException {
    List<Feature> all = new ArrayList<>();
    for (var file : Folders.sourceFiles(root.resolve("features")).entrySet()) {
      if (file.getKey().matches("[^/]+/feature\\.toml")) {
        all.add(feature(root, file.getValue()));
      }
    }
    return new Features(List.copyOf(all));
  }

  public Feature named(String name) {
    return all.stream()
        .filter(feature -> feature.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new BuildException(
                    "there is no feature " + name + ".",
                    all.stream()
                        .map(Feature::name)
                        .collect(Collectors.joining(", ", "features/ has only: ", "")),
                    "name one of those."));
  }

  /** The overlay files that are for other lines, by their names in overlay-modules/. */
  public Set<String> absentFrom(String line) throws IOException {
    Set<String> absent = new TreeSet<>();
    for (Feature feature : all) {
      absent.addAll(feature.overlayFiles().keySet());
      absent.removeAll(feature.overlayFiles(line).keySet());
    }
    return absent;
  }

  /** Every file in the {@code src} folder of an overlay module. */
  static SortedMap<String, Path> overlayFiles(Path root) throws IOException {
    SortedMap<String, Path> files = new TreeMap<>();
    try (Stream<Path> modules = Files.list(root.resolve("overlay-modules"))) {
      for (Path module : modules.toList()) {
        Folders.sourceFiles(module.resolve("src"))
            .forEach((name, file) -> files.put(module.getFileName() + "/src/" + name, file));
      }
    }
    return files;
  }

  private static Feature feature(Path root, Path file) throws IOException {
    TomlParseResult toml = TomlFiles.parse(file, cause -> malformed(file, cause));
    if (!Set.of(OVERLAY, LINES).containsAll(toml.keySet())
        || !toml.isArray(OVERLAY)
        || (toml.contains(LINES) && !toml.isTable(LINES))) {
      throw malformed(
          file,
          "it must have one key, `overlay`, with a list of globs, and may have a table `lines`.");
    }
    List<PathMatcher> globs = new ArrayList<>();
    toml.getArray(OVERLAY).toList().forEach(glob -> globs.add(matcher(glob, file)));
    Map<PathMatcher, LineRange> ranges = new HashMap<>();
    for (var rule : toml.getTableOrEmpty(LINES).entrySet()) {
      if (!(rule.getValue() instanceof String range && range.matches(LineRange.SYNTAX))) {
        throw malformed(
            file,
            "the lines of %s must be a quoted range, such as \"4.1+\".".formatted(rule.getKey()));
      }
      ranges.put(matcher(rule.getKey(), file), new LineRange(range));
    }
    return new Feature(root, file.getParent(), globs, ranges);
  }

  private static PathMatcher matcher(Object glob, Path file) {
    if (!(glob instanceof String)) {
      throw malformed(file, "each glob must be a quoted string.");
    }
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + glob);
    } catch (PatternSyntaxException e) {
      throw malformed(file, "\"%s\" is not a glob: %s.".formatted(glob, e.getDescription()));
    }
  }

  private static BuildException malformed(Path file, String cause) {
    return new BuildException(
        "cannot read " + file + ".", cause, "correct the file, as docs/verifying.md shows.");
  }
}
