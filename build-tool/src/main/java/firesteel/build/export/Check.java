package firesteel.build.export;

import firesteel.build.dist.Distribution;
import firesteel.build.dist.SparkHome;
import firesteel.build.fetch.Downloads;
import firesteel.build.fetch.Release;
import firesteel.build.overlay.Overlay;
import firesteel.build.overlay.OverlayModule;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Maven;
import firesteel.build.system.Program;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.maven.model.Model;

/**
 * Builds and tests written patches in a scratch checkout that has this one's Maven projects and
 * none of its sources, so all that is compiled comes from the patched tree.
 */
public final class Check {
  private static final List<String> MAVEN_FILES =
      List.of(
          ".mvn/jvm.config",
          "pom.xml",
          "build-tool/pom.xml",
          "overlay-modules/pom.xml",
          "overlay-modules/log4j2-test.properties");

  private final Path root;
  private final Path scratch;
  private final Path work;
  private final Release release;
  private final Downloads downloads;
  private final Path python;

  public Check(Path root, Path scratch, Release release, Downloads downloads, Path python) {
    this.root = root;
    this.scratch = scratch;
    this.work = scratch.resolve("work").resolve(release.line().name());
    this.release = release;
    this.downloads = downloads;
    this.python = python;
  }

  /** Leaves the scratch checkout in place if it fails. */
  public void run(Export export, BaseCommit base, List<Path> files) throws IOException {
    Progress.step("Applying the export to a pristine tree");
    Folders.fresh(scratch);
    Draft tree = new Draft(work.resolve("spark"), base);
    tree.applyPlainly(files.stream().filter(file -> file.toString().endsWith(".patch")).toList());

    SortedMap<String, Path> changed = tree.changedFiles();
    List<OverlayModule> modules = copyProjects(changed.keySet());
    SortedSet<String> tested = placeTests(changed, modules);
    Overlay overlay =
        new Overlay(scratch, work, release, tree.path(), withoutTests(changed), downloads);
    SparkHome home = build(overlay);

    List<String> failed = new ArrayList<>();
    if (!tested.isEmpty()) {
      Progress.step("Running the suites of " + String.join(", ", tested));
      Program maven = home.applyTo(overlay.mavenWithTestKits());
      maven.with(
          "--fail-at-end", "--also-make", "--projects=:" + String.join(",:", tested), "test");
      if (!maven.runAsProgress()) {
        failed.add("the JUnit and ScalaTest suites");
      }
    }
    for (String test : export.contents().pythonTests()) {
      Progress.step("Running " + test);
      if (!home.python().with("-m", test).in(work).runAsProgress()) {
        failed.add(test);
      }
    }
    if (!failed.isEmpty()) {
      throw failure("these failed, as shown above:\n" + String.join("\n", failed));
    }
    if (tested.isEmpty() && export.contents().pythonTests().isEmpty()) {
      Progress.warn("the export has no tests.");
    }
    Folders.delete(scratch);
    Progress.step(
        "The export applies, compiles and passes its tests (JVM suites: %d, Python modules: %d)"
            .formatted(
                export.contents().jvmSuites().size(), export.contents().pythonTests().size()));
  }

  private List<OverlayModule> copyProjects(Set<String> changed) throws IOException {
    String line = release.line().name();
    List<Path> projects = new ArrayList<>(MAVEN_FILES.stream().map(root::resolve).toList());
    OverlayModule.readAll(root, line).forEach(m -> projects.add(m.folder().resolve("pom.xml")));
    for (Path file : projects) {
      Folders.copy(file, scratch.resolve(root.relativize(file)));
    }
    Path parent = scratch.resolve("overlay-modules");
    Model project = Maven.read(parent);
    project.setModules(modulesFor(changed, OverlayModule.readAll(scratch, line)));
    Maven.write(parent, project);
    Files.createSymbolicLink(work.resolve("release"), release.home());
    return OverlayModule.readAll(scratch, line);
  }

  /** The folders of the modules with changes, of those that ship them, and of all that they use. */
  private static List<String> modulesFor(Set<String> changed, List<OverlayModule> modules)
      throws IOException {
    Set<String> needed = new HashSet<>();
    Set<String> withoutJar = new HashSet<>();
    for (OverlayModule module : modules) {
      if (changed.stream().anyMatch(name -> name.startsWith(module.upstreamPath() + "/src/"))
          || !Collections.disjoint(module.dependencies(), withoutJar)) {
        needed.add(module.name());
        if (!Maven.read(module.folder()).getProperties().containsKey("shaded.jar")) {
          withoutJar.add(module.name());
        }
      }
    }
    List<String> folders = new ArrayList<>();
    for (int i = modules.size() - 1; i >= 0; i--) {
      if (needed.contains(modules.get(i).name())) {
        needed.addAll(modules.get(i).dependencies());
        folders.add(0, modules.get(i).folder().getFileName().toString());
      }
    }
    return folders;
  }

  /** Puts the tree's new JVM tests where Maven looks for them, and names those modules. */
  private static SortedSet<String> placeTests(
      SortedMap<String, Path> changed, List<OverlayModule> modules) throws IOException {
    SortedSet<String> tested = new TreeSet<>();
    for (OverlayModule module : modules) {
      for (var file : changed.entrySet()) {
        if (file.getKey().startsWith(module.upstreamPath() + "/src/test/")) {
          String inModule = file.getKey().substring(module.upstreamPath().length() + 1);
          Folders.copy(file.getValue(), module.folder().resolve(inModule));
          tested.add(module.name());
        }
      }
    }
    return tested;
  }

  /** A clone's build files are left out too: only Spark's own build reads them. */
  private static SortedMap<String, Path> withoutTests(SortedMap<String, Path> changed) {
    SortedMap<String, Path> built = new TreeMap<>(changed);
    built.keySet().removeIf(name -> !Overlay.isUncompiled(name) && !name.contains("/src/main/"));
    return built;
  }

  private SparkHome build(Overlay overlay) throws IOException {
    if (!overlay.compile()) {
      throw failure("it does not compile alone, as shown above.");
    }
    Distribution distribution = new Distribution(scratch, work, release);
    distribution.build(overlay);
    return new SparkHome(distribution.unpack(work.resolve("home")), python);
  }

  private BuildException failure(String cause) {
    return new BuildException(
        "the export fails its check.",
        cause + "\nThe patched tree is in " + work.resolve("spark") + ".",
        "correct the feature in overlay-modules/ or patches/, and export it to an empty folder.");
  }
}
