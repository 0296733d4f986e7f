package org.apache.spark.sql.execution.python.columnar

import java.io.{DataOutputStream, OutputStream}

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.ArrowStreamWriter

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf

/** Spark's runner, fed with whole Arrow batches instead of rows. It serves one task. */
private[columnar] class ColumnarPythonRunner(
    call: WorkerCall,
    feed: ArgumentFeed,
    settings: RunnerSettings,
    sqlMetrics: Map[String, SQLMetric])
    extends StockRunner(call, settings, sqlMetrics) {

  feed.open(root.getSchema, SQLConf.get.arrowMaxRecordsPerBatch, SQLConf.get.arrowMaxBytesPerBatch)

  // The runner frees its Arrow memory only at the end of the input, which a task may not reach.
  TaskContext.get().addTaskCompletionListener[Unit] { _ =>
    writer = new ArrowStreamWriter(root, null, OutputStream.nullOutputStream())
    close()
  }

  override protected def prefersReading: Boolean = feed.isBacklogged

  override protected def writeNextBatchToArrowStream(
      root: VectorSchemaRoot,
      writer: ArrowStreamWriter,
      dataOut: DataOutputStream,
      unused: Iterator[Iterator[InternalRow]]): Boolean = {
    val wrote = feed.writeNext(dataOut)
    if (!wrote) close()
    wrote
  }
}
