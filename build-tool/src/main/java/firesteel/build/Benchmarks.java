package firesteel.build;

import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FilenameUtils;

/** Runs the programs in {@code tests/bench}, in a folder where they may keep generated data. */
record Benchmarks(Workspace workspace) {
  void runAll() throws IOException {
    for (String name : names()) {
      if (!workspace.lacksFeatureOf(name)) {
        run(name, List.of());
      }
    }
  }

  void run(String name, List<String> options) throws IOException {
    if (!names().contains(name)) {
      throw new BuildException(
          "there is no benchmark " + name + ".",
          "tests/bench has only: " + String.join(", ", names()),
          "name one of those, or none to run them all.");
    }
    Program python = workspace.pythonBesideStock();
    Path folder = Files.createDirectories(workspace.work().resolve("bench"));
    workspace.unpackFlights(folder);
    Progress.step("Running the benchmark " + name + "; keep the machine free of other work");
    python.alsoSearching("PYTHONPATH", workspace.root().resolve("tests")).in(folder);
    if (!python.with("-m", "bench." + name).withAll(options).runVisibly()) {
      throw new BuildException(
          "the benchmark " + name + " failed.",
          "its messages are above.",
          "`./build.sh bench " + name + " -- --help` shows how to run a part of it.");
    }
  }

  private List<String> names() throws IOException {
    return Folders.files(workspace.root().resolve("tests/bench")).keySet().stream()
        .filter(file -> file.matches("[a-z]\\w*\\.py"))
        .map(FilenameUtils::getBaseName)
        .toList();
  }
}
