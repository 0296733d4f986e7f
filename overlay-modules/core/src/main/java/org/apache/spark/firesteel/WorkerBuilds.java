package org.apache.spark.firesteel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.firesteel.FiresteelVersion.UNNAMED;
import static org.apache.spark.firesteel.FiresteelVersion.VERSION;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkException;

/**
 * Keeps a JVM from starting a Python worker of another build. The worker cannot be asked: that of
 * stock Spark would not understand. So its Python is asked which pyspark it would import.
 */
public final class WorkerBuilds {
  /** Read by {@code pyspark.firesteel_version}, which refuses a JVM that does not check. */
  private static final String VARIABLE = "SPARK_FIRESTEEL_VERSION";

  /** Reads from a folder or a zip, and imports nothing of pyspark, which would take a second. */
  @SuppressWarnings("StringConcatToTextBlock") // Scala 2.12's compiler cannot read one.
  private static final String PROBE =
      String.join(
          "\n",
          "import importlib.util, os",
          "spec = importlib.util.find_spec('pyspark')",
          "folder = os.path.dirname(spec.origin)",
          "def read(name):",
          "    return spec.loader.get_data(os.path.join(folder, name)).decode()",
          "try:",
          "    version = read('FIRESTEEL_VERSION').strip()",
          "except OSError:",
          "    exec(read('version.py'))",
          "    version = __version__",
          "print('\\nfound pyspark', version, 'at', folder)");

  private static final int PROBE_SECONDS = 60;

  // What wraps or customises a Python may print too.
  private static final Pattern ANSWER = Pattern.compile("(?m)^found pyspark (\\S+) at (.*)");

  private static final Set<List<String>> ACCEPTED = ConcurrentHashMap.newKeySet();

  private WorkerBuilds() {}

  /** Starts a worker or a daemon. Each Python is asked once for each {@code PYTHONPATH}. */
  public static Process start(ProcessBuilder worker)
      throws IOException, InterruptedException, SparkException {
    String python = worker.command().get(0);
    List<String> setup = List.of(python, worker.environment().get("PYTHONPATH"));
    if (!ACCEPTED.contains(setup)) {
      // With no answer, starting the worker gives Spark's own account of what is wrong.
      Matcher found = ANSWER.matcher(probe(python, worker));
      if (found.find() && !found.group(1).equals(VERSION)) {
        throw mismatch(python, found.group(1), found.group(2));
      }
      ACCEPTED.add(setup);
    }
    worker.environment().put(VARIABLE, VERSION);
    return worker.start();
  }

  private static String probe(String python, ProcessBuilder worker)
      throws IOException, InterruptedException {
    // A pipe would stay open for as long as anything that a wrapper has left running.
    Path answer = Files.createTempFile("pyspark-version", null);
    ProcessBuilder probe = new ProcessBuilder(python, "-c", PROBE).directory(worker.directory());
    probe.redirectOutput(answer.toFile()).redirectError(Redirect.DISCARD);
    probe.environment().putAll(worker.environment());
    try {
      Process process = probe.start();
      try {
        process.getOutputStream().close();
        process.waitFor(PROBE_SECONDS, TimeUnit.SECONDS);
      } finally {
        process.destroyForcibly();
      }
      return new String(Files.readAllBytes(answer), UTF_8);
    } finally {
      FileUtils.deleteQuietly(answer.toFile());
    }
  }

  private static SparkException mismatch(String python, String version, String folder) {
    String build = version.contains("+firesteel.") ? version : version + " (" + UNNAMED + ")";
    return new SparkException(
        ("The Python worker would run %s, but the JVM runs %s. %s finds that pyspark at %s. "
                + "Install the same Firesteel in its place.")
            .formatted(build, VERSION, python, folder));
  }
}
