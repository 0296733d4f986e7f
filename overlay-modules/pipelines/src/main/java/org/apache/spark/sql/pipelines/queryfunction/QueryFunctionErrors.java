package org.apache.spark.sql.pipelines.queryfunction;

import java.time.Duration;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import scala.jdk.javaapi.CollectionConverters;

/** The error conditions that query functions and their flows can meet. */
public final class QueryFunctionErrors {
  private QueryFunctionErrors() {}

  public static AnalysisException failed(String flow, String reason) {
    return error("PIPELINE_QUERY_FUNCTION.FAILED", Map.of("flowName", flow, "reason", reason));
  }

  public static AnalysisException inputNotReady(String flow, TableIdentifier dataset) {
    return aboutDataset("PIPELINE_QUERY_FUNCTION.INPUT_NOT_READY", flow, dataset);
  }

  public static AnalysisException notFound(String flow) {
    return error("PIPELINE_QUERY_FUNCTION.NOT_FOUND", Map.of("flowName", flow));
  }

  public static AnalysisException timedOut(String flow, Duration timeout, String conf) {
    return error(
        "PIPELINE_QUERY_FUNCTION.TIMEOUT",
        Map.of("flowName", flow, "timeout", timeout.toMillis() + " ms", "conf", conf));
  }

  public static AnalysisException duplicateFlow(String flow, String datasets) {
    return error(
        "PIPELINE_DUPLICATE_IDENTIFIERS.FLOW", Map.of("flowName", flow, "datasetNames", datasets));
  }

  static AnalysisException needsRows(String flow, TableIdentifier dataset) {
    return aboutDataset("PIPELINE_QUERY_FUNCTION.NEEDS_ROWS", flow, dataset);
  }

  static AnalysisException needsStoredTable(String flow, TableIdentifier dataset) {
    return aboutDataset("PIPELINE_QUERY_FUNCTION.NEEDS_STORED_TABLE", flow, dataset);
  }

  static AnalysisException readsFiles(String flow, TableIdentifier dataset, String path) {
    return failed(
        flow,
        String.format(
            "Through the path '%s' it reads files of '%s', which the pipeline writes only after"
                + " every query is defined. Read the dataset by its name, as in spark.table(...),"
                + " then filter it, or combine it with other sources by unionByName().",
            path, dataset.unquotedString()));
  }

  private static AnalysisException aboutDataset(
      String condition, String flow, TableIdentifier dataset) {
    return error(condition, Map.of("flowName", flow, "datasetName", dataset.unquotedString()));
  }

  private static AnalysisException error(String condition, Map<String, String> parameters) {
    return new AnalysisException(condition, asScala(parameters));
  }

  public static scala.collection.immutable.Map<String, String> asScala(Map<String, String> map) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(map));
  }
}
