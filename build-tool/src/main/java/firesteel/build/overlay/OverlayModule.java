package firesteel.build.overlay;

import firesteel.build.lock.Line;
import firesteel.build.system.Fingerprint;
import firesteel.build.system.Folders;
import firesteel.build.system.Maven;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Model;

/**
 * One Maven module of the overlay, as its pom.xml describes it.
 *
 * @param upstreamPath the folder in Spark's repository whose patched files it compiles
 * @param upstreamNeeds an artifact of Spark that its code uses and upstream's module does not
 * @param output Maven's build folder for the line
 */
public record OverlayModule(
    String name,
    Path folder,
    String upstreamPath,
    Optional<String> upstreamNeeds,
    List<String> dependencies,
    Path output) {

  /** The modules, each after those that it depends on. */
  public static List<OverlayModule> readAll(Path root, String line) throws IOException {
    Path parent = root.resolve("overlay-modules");
    List<OverlayModule> modules = new ArrayList<>();
    for (String name : Maven.read(parent).getModules()) {
      Path folder = parent.resolve(name);
      Model project = Maven.read(folder);
      modules.add(
          new OverlayModule(
              project.getArtifactId(),
              folder,
              project
                  .getProperties()
                  .getProperty("upstream.path", name)
                  .replace("${connect.path}", Line.connectPath(line)),
              Optional.ofNullable(project.getProperties().getProperty("upstream.needs")),
              project.getDependencies().stream().map(Dependency::getArtifactId).toList(),
              folder.resolve("target").resolve(line)));
    }
    return modules;
  }

  public boolean compiles(String upstreamFile) {
    return upstreamFile.startsWith(upstreamPath + "/src/main/");
  }

  /** Covers the module's own inputs and, through theirs, those of the modules that it uses. */
  String fingerprint(
      String shared, Path patched, Set<String> absent, Map<String, String> earlierModules)
      throws IOException {
    Fingerprint fingerprint = new Fingerprint().text(shared).files(folder.resolve("pom.xml"));
    dependencies.forEach(module -> fingerprint.text(earlierModules.getOrDefault(module, "")));
    for (var source : sources(absent).entrySet()) {
      fingerprint.text(source.getKey()).files(source.getValue());
    }
    return fingerprint.files(patched.resolve(upstreamPath)).finish();
  }

  /** Its own code and resources on a line, by their names in its src folder. */
  SortedMap<String, Path> sources(Set<String> absent) throws IOException {
    SortedMap<String, Path> sources = Folders.sourceFiles(folder.resolve("src"));
    String prefix = folder.getFileName() + "/src/";
    sources.keySet().removeIf(name -> name.startsWith("test/") || absent.contains(prefix + name));
    return sources;
  }

  boolean isUsedByStarted(OverlayModule other) {
    return other.dependencies.contains(name) && Files.exists(other.output);
  }

  /** Maven skips compiling and shading while this file exists. */
  Path stamp() {
    return output.resolve("up-to-date");
  }

  void markBuilt(String fingerprint) throws IOException {
    Files.writeString(Folders.withParent(stamp()), fingerprint);
  }

  /** What the module adds to a Spark home, by name there. */
  Map<String, Path> image() throws IOException {
    return Folders.files(output.resolve("image"));
  }
}
