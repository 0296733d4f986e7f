package org.apache.spark.sql.execution.python.columnar

import org.apache.spark.TaskContext
import org.apache.spark.api.python.ChainedPythonFunctions
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch

/** A function's argument: its column, and its keyword if it has one. */
private[columnar] case class Parameter(offset: Int, name: Option[String])

/** What a worker is told: the functions, the columns that each takes, and the columns' types. */
private[columnar] case class WorkerCall(
    functions: Seq[(ChainedPythonFunctions, Long)],
    evalType: Int,
    parameters: Array[Array[Parameter]],
    schema: StructType,
    isMap: Boolean) {

  def offsets: Array[Array[Int]] = parameters.map(_.map(_.offset))

  /** The worker's batches, each valid until the iterator is next asked for one. */
  def run(
      arguments: ArgumentSource,
      settings: RunnerSettings,
      metrics: Map[String, SQLMetric]): Iterator[ColumnarBatch] = {
    val context = TaskContext.get()
    val feed =
      new ArgumentFeed(arguments, metrics("pythonDataSent"), metrics("pythonNumBatchesSent"))
    // Registered before the runner's own listener, so it runs once that has stopped the writing.
    context.addTaskCompletionListener[Unit](_ => feed.close())
    new ColumnarPythonRunner(this, feed, settings, metrics)
      .compute(Iterator.empty, context.partitionId(), context)
  }
}

private[columnar] object WorkerCall {
  def onWholeRows(udf: PythonUDF, evalType: Int, rows: StructType): WorkerCall = WorkerCall(
    Seq((ChainedPythonFunctions(Seq(udf.func)), udf.resultId.id)),
    evalType,
    Array(Array(Parameter(0, None))),
    new StructType().add("struct", rows),
    isMap = true)
}
