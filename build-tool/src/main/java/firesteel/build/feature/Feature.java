package firesteel.build.feature;

import firesteel.build.lock.LineRange;
import firesteel.build.series.Patch;
import firesteel.build.system.BuildException;
import firesteel.build.system.TomlFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;

/** The patches and the overlay code that go upstream together. */
public final class Feature {
  private static final Pattern SHIM =
      Pattern.compile("[^/]+/src/spark-(" + LineRange.SYNTAX + ")/.*");
  private static final String PYTHON_MODULE = "python/pyspark(/\\w+)+\\.py";

  @NullMarked
  record Layout(
      List<String> overlay,
      Optional<Boolean> exported,
      Optional<List<String>> requires,
      Optional<Map<String, String>> lines,
      Optional<Map<String, String>> aliases,
      Optional<List<Split.Layout>> request) {}

  private final Path root;
  private final Path folder;
  private final TomlFile toml;
  private final Globs overlay;
  private final boolean exported;
  private final List<String> requires;
  private final Map<Globs, LineRange> ranges = new HashMap<>();
  private final Map<String, String> aliases;
  private final Split split;

  /** Reads a {@code feature.toml}. */
  Feature(Path root, Path file) throws IOException {
    this.root = root;
    this.folder = file.getParent();
    this.toml = new TomlFile(file, "correct the file, as docs/verifying.md shows.");
    Layout layout = toml.as(Layout.class);
    this.overlay = new Globs(toml, "overlay", layout.overlay());
    this.exported = layout.exported().orElse(true);
    this.requires = layout.requires().orElse(List.of());
    this.aliases = layout.aliases().orElse(Map.of());
    for (var alias : aliases.entrySet()) {
      if (!alias.getKey().matches(PYTHON_MODULE) || !alias.getValue().matches(PYTHON_MODULE)) {
        throw toml.invalid(
            TomlFile.key("aliases", alias.getKey()), "must name two modules in python/pyspark/");
      }
    }
    this.split = new Split(folder, toml, layout.request().orElse(List.of()));
    for (var rule : layout.lines().orElse(Map.of()).entrySet()) {
      if (!rule.getValue().matches(LineRange.SYNTAX)) {
        throw toml.invalid(
            TomlFile.key("lines", rule.getKey()), "must be a quoted range, such as \"4.1+\"");
      }
      ranges.put(new Globs(toml, "lines", List.of(rule.getKey())), new LineRange(rule.getValue()));
    }
  }

  public String name() {
    return folder.getFileName().toString();
  }

  /** False for what only this distribution has a use for. */
  public boolean isExported() {
    return exported;
  }

  /** The names of the features that it builds on directly. */
  List<String> requires() {
    return requires;
  }

  /** Spark's Python modules that it ships a second time, by the names that it gives them. */
  public Map<String, String> aliases() {
    return aliases;
  }

  BuildException invalidRequires(String problem) {
    return toml.invalid("requires", problem);
  }

  /** The patch files of a line whose {@code Feature:} trailer names it, in order. */
  public List<Path> patches(String line) throws IOException {
    Pattern trailer = Pattern.compile("(?m)^Feature:\\h*" + Pattern.quote(name()) + "\\h*$");
    List<Path> patches = new ArrayList<>();
    for (Patch patch : Patch.readAll(root.resolve("patches").resolve(line))) {
      if (trailer.matcher(patch.content()).find()) {
        patches.add(patch.file());
      }
    }
    return patches;
  }

  /** Its code, resources, tests and every line's shims, by their names in overlay-modules/. */
  public SortedMap<String, Path> overlayFiles() throws IOException {
    SortedMap<String, Path> files = Features.overlayFiles(root);
    files.keySet().removeIf(file -> !overlay.match(file));
    return files;
  }

  /** Those of its overlay files that a line has. */
  public SortedMap<String, Path> overlayFiles(String line) throws IOException {
    SortedMap<String, Path> files = overlayFiles();
    files.keySet().removeIf(file -> !isOn(line, file));
    return files;
  }

  /** Its pull requests on a line, in order. Fails if a patch or a file is in none of them. */
  public List<Request> requests(String line) throws IOException {
    return exported ? split.of(patches(line), overlayFiles(line)) : List.of();
  }

  private boolean isOn(String line, String file) {
    Matcher shim = SHIM.matcher(file);
    return (!shim.matches() || new LineRange(shim.group(1)).contains(line))
        && ranges.entrySet().stream()
            .allMatch(rule -> !rule.getKey().match(file) || rule.getValue().contains(line));
  }
}
