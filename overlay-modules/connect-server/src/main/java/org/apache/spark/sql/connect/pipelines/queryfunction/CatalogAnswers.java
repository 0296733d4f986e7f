package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.connect.proto.Catalog;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.pipelines.graph.Table;
import org.apache.spark.sql.pipelines.queryfunction.FlowScope;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Answers {@code spark.catalog}'s questions about a pipeline's datasets from the graph. */
final class CatalogAnswers {
  private static final String COLUMN_LISTING =
      "name string, description string, dataType string, nullable boolean,"
          + " isPartition boolean, isBucket boolean, isCluster boolean";

  private final SparkSession spark;
  private final FlowScope scope;
  private final ClientGraph graph;

  CatalogAnswers(SparkSession spark, FlowScope scope, ClientGraph graph) {
    this.spark = spark;
    this.scope = scope;
    this.graph = graph;
  }

  /** Empty if the question is for the catalog itself. */
  Optional<LogicalPlan> answer(Catalog question) throws AnalysisException {
    if (question.hasTableExists()) {
      var asked = question.getTableExists();
      return find(asked.getDbName(), asked.getTableName())
          .map(dataset -> spark.createDataset(List.of(true), Encoders.BOOLEAN()).logicalPlan());
    }
    if (question.hasListColumns()) {
      var asked = question.getListColumns();
      Optional<TableIdentifier> dataset = find(asked.getDbName(), asked.getTableName());
      if (dataset.isPresent()) {
        return Optional.of(columnsOf(dataset.get()));
      }
    }
    return Optional.empty();
  }

  private Optional<TableIdentifier> find(String database, String table) {
    return database.isEmpty()
        ? scope.names().byName(table)
        : scope.names().byName(List.of(database, table));
  }

  private LogicalPlan columnsOf(TableIdentifier dataset) throws AnalysisException {
    Optional<Table> table = graph.table(dataset);
    List<Row> rows = new ArrayList<>();
    for (StructField field : scope.schemaOf(dataset).fields()) {
      rows.add(
          RowFactory.create(
              field.name(),
              field.getComment().isDefined() ? field.getComment().get() : null,
              field.dataType().simpleString(),
              field.nullable(),
              table.filter(found -> lists(found.partitionCols(), field)).isPresent(),
              false,
              table.filter(found -> lists(found.clusterCols(), field)).isPresent()));
    }
    return spark.createDataFrame(rows, StructType.fromDDL(COLUMN_LISTING)).logicalPlan();
  }

  private static boolean lists(Option<Seq<String>> columns, StructField field) {
    return columns.exists(names -> names.contains(field.name()));
  }
}
