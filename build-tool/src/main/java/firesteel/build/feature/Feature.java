package firesteel.build.feature;

import firesteel.build.series.Patch;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.regex.Pattern;

/** The patches and the overlay code that go upstream together. */
public final class Feature {
  private final Path root;
  private final Path folder;
  private final List<PathMatcher> overlay;

  Feature(Path root, Path folder, List<PathMatcher> overlay) {
    this.root = root;
    this.folder = folder;
    this.overlay = overlay;
  }

  public String name() {
    return folder.getFileName().toString();
  }

  /** Holds its {@code feature.toml}, and whatever else is kept with it. */
  public Path folder() {
    return folder;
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
    files.keySet().removeIf(file -> overlay.stream().noneMatch(g -> g.matches(Path.of(file))));
    return files;
  }
}
