package firesteel.build;

import firesteel.build.feature.Features;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.io.function.Uncheck;

/**
 * Runs every suite of a line, also after one has failed.
 *
 * @param markers the pytest marker expression that selects tests
 */
record Tests(Workspace workspace, String markers) {
  private static final String TEST_FILE = "(.*/)?test_[^/]*\\.py";

  /** A suite mostly keeps one core busy. */
  private static final int AT_ONCE = 2;

  void run() throws IOException {
    Map<String, Program> suites = new LinkedHashMap<>();
    suites.put("./build.sh mvn test", jvmSuites());
    for (Path suite : pythonSuites()) {
      if (!workspace.lacksFeatureOf(suite.toString())) {
        suites.put("pytest " + suite, pytest(suite));
      }
    }
    List<String> failed = failuresOf(suites);
    if (!failed.isEmpty()) {
      throw new BuildException(
          "tests failed.",
          "the failures are above, in:\n" + String.join("\n", failed),
          "CONTRIBUTING.md shows how to run one of them alone.");
    }
  }

  /** The build tool's tests are the same on every line, so only the default one runs them. */
  private Program jvmSuites() throws IOException {
    Program maven = workspace.maven().with("--fail-at-end", "test");
    return workspace.isOnDefaultLine() ? maven : maven.with("--projects=!:build-tool");
  }

  private Program pytest(Path suite) throws IOException {
    Program pytest = workspace.pythonBesideStock().with("-m", "pytest", "-m", markers, suite);
    for (String file : Features.read(workspace.root()).absentFrom(workspace.line().name())) {
      if (file.startsWith("python/")) {
        pytest.with("--ignore=overlay-modules/" + file);
      }
    }
    return pytest.in(workspace.root());
  }

  private static List<String> failuresOf(Map<String, Program> suites) {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      Map<String, CompletableFuture<Boolean>> runs = new LinkedHashMap<>();
      suites.forEach(
          (name, program) ->
              runs.put(
                  name,
                  CompletableFuture.supplyAsync(
                      () -> Uncheck.apply(Tests::passes, name, program), threads)));
      return runs.keySet().stream().filter(name -> !runs.get(name).join()).toList();
    } finally {
      threads.shutdownNow();
    }
  }

  /** Shows the suite's output whole, once it has ended. */
  private static boolean passes(String name, Program suite) throws IOException {
    Progress.step("Running " + name);
    Program.Result result = suite.capture();
    System.out.print("\n== " + name + "\n" + result.output() + result.errors());
    return result.succeeded();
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
