package firesteel.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.deploy.SparkSubmitArguments;
import scala.Predef;

/**
 * A command line of spark-submit.
 *
 * @param job the file to run, and its own arguments
 */
record Submission(List<String> options, List<String> job) {
  static final List<String> SWITCHES =
      List.of(
          "spark.sql.execution.pythonUDF.columnar.enabled",
          "spark.sql.execution.python.fastWorker.enabled",
          "spark.sql.execution.python.columnarTransfer.enabled");

  /** Refuses, before anything runs, a job whose event log would be on another machine. */
  static Submission parse(List<String> args) {
    SparkSubmitArguments parsed = parseAsSparkDoes(args);
    if (parsed.primaryResource() == null) {
      throw new CompareException("name the job to run, after spark-submit's options.");
    }
    if ("cluster".equals(parsed.deployMode())) {
      throw new CompareException(
          "in cluster mode the event log is on another machine. Pass --deploy-mode client.");
    }
    if (parsed.maybeRemote().isDefined() && !parsed.maybeRemote().get().startsWith("local")) {
      throw new CompareException(
          "a Connect server keeps its own event log. Pass --master in place of --remote,"
              + " spark.remote or SPARK_REMOTE.");
    }
    int file = args.size() - parsed.childArgs().size() - 1;
    return new Submission(args.subList(0, file), args.subList(file, args.size()));
  }

  private static SparkSubmitArguments parseAsSparkDoes(List<String> args) {
    try {
      return new SparkSubmitArguments(
          Predef.wrapRefArray(args.toArray(String[]::new)).toList(),
          scala.sys.package$.MODULE$.env());
    } catch (Exception e) { // Scala declares none of what it throws.
      throw new CompareException(e.getMessage());
    }
  }

  /** Returns the job's exit status. */
  int run(boolean switchedOn, Path logs) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getenv("SPARK_HOME"), "bin", "spark-submit").toString());
    command.addAll(options);
    // The last value of a setting counts.
    SWITCHES.forEach(key -> command.add("--conf=" + key + "=" + switchedOn));
    command.add("--conf=spark.eventLog.enabled=true");
    command.add("--conf=spark.eventLog.dir=" + Files.createDirectory(logs).toUri());
    command.addAll(job);
    Process process = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return process.waitFor();
  }
}
