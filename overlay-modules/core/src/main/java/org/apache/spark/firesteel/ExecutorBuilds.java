package org.apache.spark.firesteel;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.spark.firesteel.FiresteelVersion.KEY;
import static org.apache.spark.firesteel.FiresteelVersion.UNNAMED;
import static org.apache.spark.firesteel.FiresteelVersion.VERSION;

import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.cluster.CoarseGrainedClusterMessages.RegisterExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.Tuple2;

/**
 * Keeps executors of another build out of an application. The driver decides, since an executor of
 * stock Spark has no code that could.
 */
public final class ExecutorBuilds {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorBuilds.class);
  private static final String FIX = "Install the same Firesteel on every machine.";

  /** One stale machine among many must not fail a job just by being the first to register. */
  private static final int SECONDS_FOR_OTHERS = 5;

  private final TaskSchedulerImpl scheduler;
  private volatile boolean anyAdmitted;

  public ExecutorBuilds(TaskSchedulerImpl scheduler) {
    this.scheduler = scheduler;
  }

  /** What an executor adds to its attributes as it registers. */
  public static Tuple2<String, String> attribute() {
    return new Tuple2<>(KEY, VERSION);
  }

  /** A driver without a version takes any executor. It logs why one that it has taken ends. */
  public static void requireDriverThatChecks(SparkConf driver) throws SparkException {
    if (!driver.get(KEY, UNNAMED).equals(VERSION)) {
      throw new SparkException(
          "a driver of another build. This executor runs %s, but the driver runs %s. %s"
              .formatted(VERSION, UNNAMED, FIX));
    }
  }

  public boolean admits(RegisterExecutor executor) {
    boolean same = versionOf(executor).equals(VERSION);
    if (same) {
      anyAdmitted = true;
    }
    return same;
  }

  /**
   * Returns the error that ends the executor. If the cluster offers only such executors, jobs fail
   * with it too: they would wait for as long as those are started again, which can be for ever.
   */
  public Exception refuse(RegisterExecutor executor) {
    String message =
        "Executor %s on %s runs %s, but the driver runs %s. %s"
            .formatted(
                executor.executorId(), executor.hostname(), versionOf(executor), VERSION, FIX);
    LOG.error(message);
    CompletableFuture.delayedExecutor(SECONDS_FOR_OTHERS, SECONDS)
        .execute(() -> abortStrandedJobs(message));
    return new IllegalStateException(message);
  }

  private void abortStrandedJobs(String message) {
    synchronized (scheduler) {
      var waiting = scheduler.rootPool().getSortedTaskSetQueue().iterator();
      while (!anyAdmitted && waiting.hasNext()) {
        waiting.next().abort(message, Option.empty());
      }
    }
  }

  private static String versionOf(RegisterExecutor executor) {
    Option<String> version = executor.attributes().get(KEY);
    return version.isDefined() ? version.get() : UNNAMED;
  }
}
