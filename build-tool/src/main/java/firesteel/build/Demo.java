package firesteel.build;

import firesteel.build.dist.SparkHome;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Runs one job on the flights that left New York in 2013, on Firesteel and on stock Spark. */
record Demo(Workspace workspace) {
  private static final String ROW = "%-30s %12s %10s %9s\n";

  private record Step(double seconds, String finding) {
    String time() {
      return String.format(Locale.ROOT, "%.2f s", seconds);
    }
  }

  private record Run(String output, Map<String, Step> steps) {}

  void run() throws IOException {
    SparkHome firesteel = workspace.firesteelHome();
    SparkHome stock = workspace.stockHome();
    Path flights = workspace.unpackFlights(Folders.fresh(workspace.work().resolve("demo")));
    Path job = firesteel.path().resolve("examples/flights.py");

    Run ours = run(job, firesteel, flights);
    System.out.println(ours.output());
    Run theirs = run(job, stock, flights);
    System.out.printf(ROW, "", "Stock Spark", "Firesteel", "Speed-up");
    ours.steps()
        .forEach((name, step) -> System.out.print(row(name, theirs.steps().get(name), step)));
    System.out.println(
        "\nBoth found the same. A time is the best of three runs; a pipeline's is of one, with its"
            + " start.\nTo try your own job: bin/firesteel-compare --help");
  }

  private static String row(String name, Step stock, Step ours) {
    if (stock == null) {
      return ROW.formatted(name, "cannot run", ours.time(), "");
    } else if (!stock.finding().equals(ours.finding())) {
      throw new BuildException(
          "Firesteel and stock Spark differ in the step \"" + name + "\".",
          "stock Spark found: " + stock.finding(),
          "report this as a fault of Firesteel.");
    }
    String gain = String.format(Locale.ROOT, "%.1fx", stock.seconds() / ours.seconds());
    return ROW.formatted(name, stock.time(), ours.time(), gain);
  }

  private static Run run(Path job, SparkHome home, Path flights) throws IOException {
    Progress.step("Running examples/" + job.getFileName() + " on " + home.path());
    Path times = flights.resolveSibling("times.tsv");
    String output =
        home.python()
            .with("-B", job, flights, times)
            .in(flights.getParent())
            .capture()
            .outputOrFail(
                job + " failed on " + home.path() + ".",
                "to see all of its output, run it after `eval \"$(./build.sh env)\"`.");
    Map<String, Step> steps = new LinkedHashMap<>();
    for (String line : Files.readAllLines(times)) {
      String[] cells = line.split("\t", -1);
      steps.put(cells[0], new Step(Double.parseDouble(cells[1]), cells[2]));
    }
    return new Run(output, steps);
  }
}
