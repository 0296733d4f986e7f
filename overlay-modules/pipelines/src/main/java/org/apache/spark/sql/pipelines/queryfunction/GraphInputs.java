package org.apache.spark.sql.pipelines.queryfunction;

import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.pipelines.graph.Input;
import org.apache.spark.sql.pipelines.graph.QueryContext;
import scala.Option;
import scala.collection.Iterable;
import scala.collection.Set;

/**
 * The graph as far as it is resolved.
 *
 * @param all the datasets that the graph defines. When a flow is about to run, the tables upstream
 *     of it are written, and no longer among these.
 * @param resolved those of them whose schemas are known
 */
public record GraphInputs(
    Set<TableIdentifier> all, Iterable<Input> resolved, QueryContext queryContext) {

  public boolean isResolved(TableIdentifier dataset) {
    return find(dataset).isDefined();
  }

  Option<Input> find(TableIdentifier dataset) {
    return resolved.find(input -> input.identifier().equals(dataset));
  }
}
