package org.apache.spark.sql.execution.python.columnar

import java.io.DataOutputStream
import java.nio.channels.Channels

import org.apache.arrow.vector.{VectorLoader, VectorSchemaRoot}
import org.apache.arrow.vector.ipc.{ArrowStreamWriter, WriteChannel}
import org.apache.arrow.vector.ipc.message.{ArrowRecordBatch, MessageSerializer}

import org.apache.spark.{JobArtifactSet, TaskContext}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python.{ArrowPythonRunner, ArrowPythonWithNamedArgumentRunner}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, UserDefinedType}
import org.apache.spark.sql.vectorized.ColumnarBatch

/** The session that a plan was made in, as a worker knows it. */
private[columnar] case class WorkerSession(artifactId: Option[String], logId: Option[String])

private[columnar] object WorkerSession {
  def of(plan: SparkPlan): WorkerSession = WorkerSession(
    JobArtifactSet.getCurrentJobArtifactState.map(_.uuid),
    Option(plan.session).filter(_.sessionState.conf.pythonWorkerLoggingEnabled).map(_.sessionUUID))
}

/** The settings of a runner that are read on the driver. */
private[columnar] class RunnerSettings(@transient conf: SQLConf, val session: WorkerSession)
    extends Serializable {
  val timeZoneId: String = conf.sessionLocalTimeZone
  val largeVarTypes: Boolean = conf.arrowUseLargeVarTypes
  val workerConf: Map[String, String] = ArrowPythonRunner.getPythonRunnerConfMap(conf)
  val profiler: Option[String] = conf.pythonUDFProfiler
}

/** Spark's runner, fed with whole Arrow batches instead of rows. It serves one task. */
private[columnar] class ColumnarPythonRunner(
    calls: UdfCalls,
    udfEvalType: Int,
    arguments: ArgumentSource,
    settings: RunnerSettings,
    sqlMetrics: Map[String, SQLMetric])
    extends ArrowPythonWithNamedArgumentRunner(
      calls.functions,
      udfEvalType,
      calls.parameters,
      calls.schema,
      settings.timeZoneId,
      settings.largeVarTypes,
      settings.workerConf,
      sqlMetrics,
      settings.session.artifactId,
      settings.session.logId,
      settings.profiler) {

  private val batcher =
    new ArgumentBatcher(arguments, root.getSchema, allocator, maxRecordsPerBatch, maxBytesPerBatch)
  private val compresses = SQLConf.get.arrowCompressionCodec != "none"

  // The results are copied out in small pieces, so the runner has no need to slice them. Setting
  // both limits is an error, which the runner still reports.
  private def hasBothOutputLimits =
    super.arrowMaxRecordsPerOutputBatch > 0 && super.arrowMaxBytesPerOutputBatch > 0
  override protected def arrowMaxRecordsPerOutputBatch: Int = if (hasBothOutputLimits) 1 else -1
  override protected def arrowMaxBytesPerOutputBatch: Int = if (hasBothOutputLimits) 1 else -1

  /** The worker's batches, each valid until the iterator is next asked for one. */
  def run(resultTypes: Seq[DataType], context: TaskContext): Iterator[ColumnarBatch] = {
    // The runner frees its Arrow memory only at the end of the input, which a task may not reach.
    context.addTaskCompletionListener[Unit] { _ =>
      batcher.close()
      root.close()
      allocator.close()
    }
    val expected = resultTypes.map(_.transformRecursively { case udt: UserDefinedType[_] =>
      udt.sqlType
    })
    compute(Iterator.empty, context.partitionId(), context).map { batch =>
      val actual = (0 until batch.numCols).map(batch.column(_).dataType)
      if (!DataType.equalsIgnoreCompatibleCollation(expected, actual)) {
        throw QueryExecutionErrors.arrowDataTypeMismatchError("pandas_udf()", expected, actual)
      }
      batch
    }
  }

  override protected def writeNextBatchToArrowStream(
      root: VectorSchemaRoot,
      writer: ArrowStreamWriter,
      dataOut: DataOutputStream,
      unused: Iterator[Iterator[InternalRow]]): Boolean = batcher.next() match {
    case null =>
      batcher.close()
      close()
      false
    case batch =>
      val start = dataOut.size()
      val message = if (compresses) compress(batch) else batch
      try MessageSerializer.serialize(new WriteChannel(Channels.newChannel(dataOut)), message)
      finally message.close()
      sqlMetrics("pythonDataSent") += dataOut.size() - start
      sqlMetrics("pythonNumBatchesSent") += 1
      true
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
