package org.apache.spark.sql.pipelines.expectations;

import static org.apache.spark.sql.pipelines.queryfunction.QueryFunctionErrors.asScala;

import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/** The error conditions of expectations. */
public final class ExpectationErrors {
  private static final String VIOLATED = "PIPELINE_EXPECTATION_VIOLATED";

  private ExpectationErrors() {}

  /** The row that failed a rule, if that is what lies beneath a failure of a task or a stream. */
  public static Option<Throwable> violationIn(Throwable failure) {
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (cause instanceof SparkRuntimeException error && VIOLATED.equals(error.getCondition())) {
        return Option.apply(cause);
      }
    }
    return Option.empty();
  }

  static SparkRuntimeException violated(String flow, Expectation rule, String row) {
    Map<String, String> parameters =
        Map.of("flowName", flow, "name", rule.displayName(), "row", Expectation.onOneLine(row));
    return new SparkRuntimeException(VIOLATED, asScala(parameters), null, new QueryContext[0], "");
  }

  static AnalysisException repeatedName(String flow, Expectation rule) {
    return invalid("REPEATED_NAME", Map.of("flowName", flow, "name", rule.displayName()));
  }

  static AnalysisException unresolved(String flow, Expectation rule, String reason) {
    return invalid(
        "UNRESOLVED", Map.of("flowName", flow, "name", rule.displayName(), "reason", reason));
  }

  static AnalysisException notBoolean(String flow, Expectation rule, DataType type) {
    return invalid(
        "NOT_BOOLEAN", Map.of("flowName", flow, "name", rule.displayName(), "type", type.sql()));
  }

  static AnalysisException notOneValueARow(String flow, Expectation rule) {
    return invalid("NOT_ONE_VALUE_A_ROW", Map.of("flowName", flow, "name", rule.displayName()));
  }

  static AnalysisException windowOverStream(String flow, Expectation rule) {
    return invalid("WINDOW_OVER_STREAM", Map.of("flowName", flow, "name", rule.displayName()));
  }

  private static AnalysisException invalid(String subClass, Map<String, String> parameters) {
    return new AnalysisException("PIPELINE_EXPECTATION_INVALID." + subClass, asScala(parameters));
  }
}
