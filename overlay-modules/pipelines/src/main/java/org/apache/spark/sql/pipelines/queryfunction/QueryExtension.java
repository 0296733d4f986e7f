package org.apache.spark.sql.pipelines.queryfunction;

import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.Dataset;

/** Adds operators on top of a flow's query, each time that it is analysed. */
public interface QueryExtension {
  QueryExtension NONE = (query, scope) -> query;

  Dataset<Row> extend(Dataset<Row> query, FlowScope scope) throws Exception;
}
