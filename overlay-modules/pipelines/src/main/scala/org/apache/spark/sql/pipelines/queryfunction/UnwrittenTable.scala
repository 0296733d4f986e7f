package org.apache.spark.sql.pipelines.queryfunction

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{InternalRow, TableIdentifier}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.classic.{DataFrame, Dataset}
import org.apache.spark.sql.execution.LogicalRDD
import org.apache.spark.sql.pipelines.graph.QueryOrigin
import org.apache.spark.sql.types.StructType

/**
 * Stands for a table that this run has yet to write. It can be analysed, but a scan of it fails: an
 * empty relation would let whatever reads rows during analysis go on with a wrong answer.
 */
private[queryfunction] class UnwrittenTable(val identifier: TableIdentifier, schema: StructType)
    extends StockGraph.LoadedInput {

  override def origin: QueryOrigin = QueryOrigin.empty

  override protected def read(streaming: Boolean): DataFrame = {
    val relation = LogicalRDD(
      DataTypeUtils.toAttributes(schema),
      UnwrittenRows(identifier)(spark.sparkContext),
      isStreaming = streaming)(spark)
    Dataset.ofRows(spark, relation)
  }
}

/** A case class, so that two reads of one table have the same semantics. */
private case class UnwrittenRows(dataset: TableIdentifier)(sc: SparkContext)
    extends RDD[InternalRow](sc, Nil) {

  override protected def getPartitions: Array[Partition] =
    throw new UnwrittenRowsException(dataset)

  override def compute(split: Partition, context: TaskContext): Iterator[InternalRow] =
    throw new UnwrittenRowsException(dataset)
}

private[queryfunction] class UnwrittenRowsException(val dataset: TableIdentifier)
    extends IllegalStateException(s"The rows of $dataset are not written yet.")
