package org.apache.spark.sql.execution.python.columnar

import java.io.DataOutputStream

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.ArrowStreamWriter

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.metric.SQLMetric

/** Spark's runner, fed with whole Arrow batches instead of rows. It serves one task. */
private[columnar] class ColumnarPythonRunner(
    call: WorkerCall,
    feed: ArgumentFeed,
    settings: RunnerSettings,
    sqlMetrics: Map[String, SQLMetric])
    extends StockRunner(call, settings, sqlMetrics) {

  private val task = TaskContext.get()

  // On the runner's own thread, which the task's end waits for.
  override protected def writeIteratorToArrowStream(
      root: VectorSchemaRoot,
      writer: ArrowStreamWriter,
      dataOut: DataOutputStream,
      unused: Iterator[Iterator[InternalRow]]): Unit = {
    feed.open(root.getSchema, settings.maxRecords, Long.MaxValue)
    while (!task.isCompleted() && !task.isInterrupted() && feed.writeNext(dataOut)) {
      feed.yieldToConsumer()
    }
  }
}
