package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.time.Duration;
import java.util.Map;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.classic.SparkSession;

/** The conf that limits one run of one query function. */
final class QueryFunctionTimeout {
  static final String KEY = "spark.sql.pipelines.queryFunction.timeout";
  private static final String DEFAULT = "10min";

  private QueryFunctionTimeout() {}

  /** The graph's value comes before the session's. A bare number is in seconds. */
  static Duration of(SparkSession spark, Map<String, String> graphConfs) {
    String text = graphConfs.getOrDefault(KEY, spark.conf().get(KEY, DEFAULT));
    String problem = KEY + " must be a positive time such as 90s or 10min, but is '" + text + "'.";
    long millis;
    try {
      millis = JavaUtils.timeStringAsMs(text.matches("\\d+") ? text + "s" : text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(problem, e);
    }
    if (millis <= 0) {
      throw new IllegalArgumentException(problem);
    }
    return Duration.ofMillis(millis);
  }
}
