package firesteel.build;

import firesteel.build.dist.SparkHome;
import firesteel.build.fetch.Release;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Maven;
import firesteel.build.system.Progress;
import firesteel.build.upstream.Jobs;
import firesteel.build.upstream.Selection;
import firesteel.build.upstream.SideBySide;
import firesteel.build.upstream.SideBySide.Side;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs Spark's own suites on the jars and the Python files of both Spark homes. */
record UpstreamTests(Workspace workspace) {
  private static final String SHADED_KIT = "connect";

  void run(List<String> names) throws IOException {
    Selection selection =
        Selection.read(workspace.root().resolve("tests/upstream/suites.toml")).narrowedTo(names);
    Path folder = workspace.work().resolve("upstream");
    try (Closeable exclusive = Folders.lock(folder)) {
      Path libraries = Folders.fresh(folder.resolve("libraries"));
      Jobs jobs =
          new Jobs(workspace.release(), selection)
              .withScala(gatherKits(libraries), libraries, jvmFlags())
              .withPython();
      SparkHome stock = workspace.stockHome();
      String release = Release.fingerprint(workspace.line()) + stock.interpreter();
      String overlay = release + workspace.overlay().fingerprint();
      new SideBySide(
              new Side(stock, release, folder.resolve("stock")),
              new Side(workspace.firesteelHome(), overlay, folder.resolve("firesteel")),
              selection.exceptions())
          .run(jobs);
    }
  }

  /** Fills the folder with Spark's test jars and their frameworks, and returns the former. */
  private Map<String, Path> gatherKits(Path libraries) throws IOException {
    Map<String, Path> kits = new TreeMap<>();
    for (var kit : workspace.line().testKits().entrySet()) {
      Path jar = workspace.downloads().get(kit.getValue());
      kits.put(kit.getKey(), jar);
      if (!kit.getKey().equals(SHADED_KIT)) {
        Folders.copy(jar, libraries.resolve(jar.getFileName()));
      }
    }
    Progress.step("Shading Spark's Connect tests to fit its Connect jar");
    boolean succeeded =
        workspace
            .maven()
            .with("--quiet", "--also-make", "--projects=:connect-server", "-Dmaven.test.skip=true")
            .with("-Dupstream.libraries=" + libraries, "-Dupstream.kit=" + kits.get(SHADED_KIT))
            .with("package")
            .runAsProgress();
    if (!succeeded) {
      throw new BuildException(
          "cannot prepare Spark's own suites.",
          "Maven failed; its messages are above.",
          "check the network and Maven's settings, and run again.");
    }
    return kits;
  }

  /** Those of the overlay's suites, less the ones that only Maven can fill in. */
  private List<String> jvmFlags() throws IOException {
    String flags =
        Maven.read(workspace.root().resolve("overlay-modules"))
            .getProperties()
            .getProperty("test.jvm.flags");
    return Arrays.stream(flags.strip().split("\\s+")).filter(flag -> !flag.contains("${")).toList();
  }
}
