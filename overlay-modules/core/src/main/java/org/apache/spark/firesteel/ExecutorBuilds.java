package org.apache.spark.firesteel;

import static org.apache.spark.firesteel.FiresteelVersion.KEY;
import static org.apache.spark.firesteel.FiresteelVersion.UNNAMED;
import static org.apache.spark.firesteel.FiresteelVersion.VERSION;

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

  private ExecutorBuilds() {}

  /** What an executor adds to its attributes as it registers. */
  public static Tuple2<String, String> attribute() {
    return new Tuple2<>(KEY, VERSION);
  }

  /** A driver without a version takes any executor. It logs why one that it has taken ends. */
  public static void requireDriverThatChecks(SparkConf driver) throws SparkException {
    if (!driver.contains(KEY)) {
      throw new SparkException(
          "a driver of another build. This executor runs %s, but the driver runs %s. %s"
              .formatted(VERSION, UNNAMED, FIX));
    }
  }

  public static boolean isForeign(RegisterExecutor executor) {
    return !versionOf(executor).equals(VERSION);
  }

  /**
   * Returns the error that ends a foreign executor. Jobs that have no other executor fail with it
   * too, where they would wait for as long as the cluster starts such executors again.
   */
  public static Exception refuse(
      RegisterExecutor executor, TaskSchedulerImpl scheduler, int liveExecutors) {
    String message =
        "Executor %s on %s runs %s, but the driver runs %s. %s"
            .formatted(
                executor.executorId(), executor.hostname(), versionOf(executor), VERSION, FIX);
    LOG.error(message);
    if (liveExecutors == 0) {
      synchronized (scheduler) {
        var waiting = scheduler.rootPool().getSortedTaskSetQueue().iterator();
        while (waiting.hasNext()) {
          waiting.next().abort(message, Option.empty());
        }
      }
    }
    return new IllegalStateException(message);
  }

  private static String versionOf(RegisterExecutor executor) {
    Option<String> version = executor.attributes().get(KEY);
    return version.isDefined() ? version.get() : UNNAMED;
  }
}
