package firesteel.build;

import firesteel.build.feature.Features;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Runs every suite of a line, also after one has failed.
 *
 * @param markers the pytest marker expression that selects tests
 */
record Tests(Workspace workspace, String markers) {
  private static final String TEST_FILE = "(.*/)?test_[^/]*\\.py";

  void run() throws IOException {
    List<String> failed = new ArrayList<>();
    Program maven = workspace.maven().with("--fail-at-end", "test");
    Progress.step("Running the JUnit and ScalaTest suites");
    if (!maven.runVisibly()) {
      failed.add("./build.sh mvn test");
    }
    for (Path suite : pythonSuites()) {
      if (workspace.lacksFeatureOf(suite.toString())) {
        continue;
      }
      Progress.step("Running the tests in " + suite);
      Program pytest = workspace.pythonBesideStock().with("-m", "pytest", "-m", markers, suite);
      for (String file : Features.read(workspace.root()).absentFrom(workspace.line().name())) {
        if (file.startsWith("python/")) {
          pytest.with("--ignore=overlay-modules/" + file);
        }
      }
      if (!pytest.in(workspace.root()).runVisibly()) {
        failed.add("pytest " + suite);
      }
    }
    if (!failed.isEmpty()) {
      throw new BuildException(
          "tests failed.",
          "the failures are above, in:\n" + String.join("\n", failed),
          "CONTRIBUTING.md shows how to run one of them alone.");
    }
  }

  /** Each gets a process of its own, since a process can start only one Spark JVM. */
  private SortedSet<Path> pythonSuites() throws IOException {
    SortedSet<Path> suites = new TreeSet<>();
    for (Path parent : List.of(Path.of("tests"), Path.of("overlay-modules/python/src/test"))) {
      Folders.files(workspace.root().resolve(parent)).keySet().stream()
          .filter(name -> name.matches(TEST_FILE))
          .forEach(name -> suites.add(parent.resolve(Path.of(name).getName(0))));
    }
    return suites;
  }
}
