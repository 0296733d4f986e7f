package firesteel.build.feature;

import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;

/** The features of a checkout, each described by {@code features/<name>/feature.toml}. */
public record Features(List<Feature> all) {
  private static final String OVERLAY = "overlay";

  public static Features read(Path root) throws IOException {
    List<Feature> all = new ArrayList<>();
    for (var file : Folders.sourceFiles(root.resolve("features")).entrySet()) {
      if (file.getKey().matches("[^/]+/feature\\.toml")) {
        all.add(new Feature(root, file.getValue().getParent(), globs(file.getValue())));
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

  private static List<PathMatcher> globs(Path file) throws IOException {
    TomlParseResult toml = parse(file);
    if (!toml.keySet().equals(Set.of(OVERLAY)) || !toml.isArray(OVERLAY)) {
      throw malformed(file, "it must have one key, `" + OVERLAY + "`, with a list of globs.");
    }
    List<PathMatcher> globs = new ArrayList<>();
    for (Object glob : toml.getArray(OVERLAY).toList()) {
      if (!(glob instanceof String)) {
        throw malformed(file, "each glob must be a quoted string.");
      }
      try {
        globs.add(FileSystems.getDefault().getPathMatcher("glob:" + glob));
      } catch (PatternSyntaxException e) {
        throw malformed(file, "\"%s\" is not a glob: %s.".formatted(glob, e.getDescription()));
      }
    }
    return globs;
  }

  private static TomlParseResult parse(Path file) throws IOException {
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      TomlParseResult toml = Toml.parse(in);
      if (toml.hasErrors()) {
        TomlParseError first = toml.errors().get(0);
        throw malformed(file, "line " + first.position().line() + ": " + first.getMessage());
      }
      return toml;
    } catch (CharacterCodingException e) {
      throw malformed(file, "the file is not saved as UTF-8.");
    }
  }

  private static BuildException malformed(Path file, String cause) {
    return new BuildException(
        "cannot read " + file + ".", cause, "correct the file, as docs/verifying.md shows.");
  }
}
