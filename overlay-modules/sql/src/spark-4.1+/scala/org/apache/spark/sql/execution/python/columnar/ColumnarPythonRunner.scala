package org.apache.spark.sql.execution.python.columnar

import java.io.DataOutputStream

import org.apache.arrow.vector.{VectorLoader, VectorSchemaRoot}
import org.apache.arrow.vector.ipc.ArrowStreamWriter
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch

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

  private val compresses = SQLConf.get.arrowCompressionCodec != "none"

  feed.open(root.getSchema, maxRecordsPerBatch, maxBytesPerBatch)

  // The runner frees its Arrow memory only at the end of the input, which a task may not reach.
  TaskContext.get().addTaskCompletionListener[Unit] { _ =>
    root.close()
    allocator.close()
  }

  // The results are read out in small pieces, so the runner has no need to slice them. Setting
  // both limits is an error, which the runner still reports.
  private def hasBothOutputLimits =
    super.arrowMaxRecordsPerOutputBatch > 0 && super.arrowMaxBytesPerOutputBatch > 0
  override protected def arrowMaxRecordsPerOutputBatch: Int = if (hasBothOutputLimits) 1 else -1
  override protected def arrowMaxBytesPerOutputBatch: Int = if (hasBothOutputLimits) 1 else -1

  override protected def prefersReading: Boolean = feed.isBacklogged

  override protected def writeNextBatchToArrowStream(
      root: VectorSchemaRoot,
      writer: ArrowStreamWriter,
      dataOut: DataOutputStream,
      unused: Iterator[Iterator[InternalRow]]): Boolean = {
    val wrote = feed.writeNext(dataOut, batch => if (compresses) compress(batch) else batch)
    if (!wrote) close()
    wrote
  }

  /** Closes the batch, and returns a copy made by the runner's codec. */
  private def compress(batch: ArrowRecordBatch): ArrowRecordBatch =
    try {
      new VectorLoader(root).load(batch)
      unloader.getRecordBatch
    } finally {
      batch.close()
      root.clear()
    }
}
