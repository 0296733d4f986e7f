package firesteel.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.spark.util.Utils;
import org.apache.spark.util.Utils$;

/** The main class of {@code bin/firesteel-compare}. */
public final class Compare {
  private static final String ONLY_REPORT = "--only-report";
  private static final String HELP =
      """
      Usage: firesteel-compare [spark-submit's options] job.py [the job's arguments]
             firesteel-compare --only-report EVENT_LOG

      Runs a job with Firesteel's switches off, and then on. For each query, it prints both times,
      the rows and bytes written, and which Python operators ran by columns or why they did not.

      THE JOB RUNS TWICE, WRITES INCLUDED. Give it outputs that may be written twice.

        --only-report EVENT_LOG  Runs nothing. Reads an event log of stock Spark, or a folder of
                                 them, and lists the queries with Python operators that Firesteel
                                 would take, with their share of the time.
        -h, --help               Prints this. `spark-submit --help` lists the other options.
      """;

  private Compare() {}

  public static void main(String[] args) throws InterruptedException {
    // Without Spark's own settings, log4j would write into the report.
    Utils$.MODULE$.initializeLogIfNecessary(false, true);
    Utils.setLogLevel(Level.WARN);
    try {
      System.exit(run(List.of(args)));
    } catch (CompareException | IOException e) {
      System.err.println("error: " + e.getMessage());
      System.exit(1);
    }
  }

  private static int run(List<String> args) throws IOException, InterruptedException {
    if (args.isEmpty()) {
      System.err.print(HELP);
      return 2;
    }
    String first = args.get(0);
    if (first.equals("-h") || first.equals("--help")) {
      System.out.print(HELP);
    } else if (first.equals(ONLY_REPORT) && args.size() == 2) {
      forecast(args.get(1));
    } else if (first.startsWith(ONLY_REPORT + "=") && args.size() == 1) {
      forecast(first.substring(ONLY_REPORT.length() + 1));
    } else if (first.startsWith(ONLY_REPORT)) {
      throw new CompareException(ONLY_REPORT + " takes one event log, and no other option.");
    } else {
      return compare(Submission.parse(args));
    }
    return 0;
  }

  private static void forecast(String log) {
    for (Application application : EventLogs.read(log)) {
      System.out.println(Forecast.of(application));
    }
  }

  private static int compare(Submission job) throws IOException, InterruptedException {
    Path logs = Files.createTempDirectory("firesteel-compare-");
    say("The job will run TWICE, WRITES INCLUDED. Ctrl-C stops it. Event logs: " + logs);
    say("Run 1 of 2, with Firesteel's switches off.");
    int status = job.run(false, logs.resolve("off"));
    if (status != 0) {
      say("The job failed with the switches off, so it is not run again.");
      return status;
    }
    List<Application> off = logsOfRun(logs.resolve("off"));

    say("Run 2 of 2, with the switches on. It repeats the job's writes.");
    status = job.run(true, logs.resolve("on"));
    if (status != 0) {
      say("The second run failed. If its output exists already, the first run wrote that.");
    }
    if (status == 0 || !EventLogs.isEmpty(logs.resolve("on"))) {
      List<Application> on = logsOfRun(logs.resolve("on"));
      System.out.print("\n" + new Comparison(off, on, status != 0).report());
    }
    return status;
  }

  private static List<Application> logsOfRun(Path folder) throws IOException {
    if (EventLogs.isEmpty(folder)) {
      throw new CompareException(
          "the job wrote no event log to %s. It starts no Spark of its own, or it sets"
                  .formatted(folder)
              + " spark.eventLog.enabled or spark.eventLog.dir in its code.");
    }
    return EventLogs.read(folder.toString());
  }

  private static void say(String text) {
    System.err.println("firesteel-compare: " + text);
  }
}
