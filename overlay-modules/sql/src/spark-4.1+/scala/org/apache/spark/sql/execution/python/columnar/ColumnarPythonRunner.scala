package org.apache.spark.sql.execution.python.columnar

import java.io.DataOutputStream
import java.nio.channels.Channels

import org.apache.arrow.vector.{VectorLoader, VectorSchemaRoot}
import org.apache.arrow.vector.ipc.{ArrowStreamWriter, WriteChannel}
import org.apache.arrow.vector.ipc.message.{ArrowRecordBatch, MessageSerializer}

import org.apache.spark.{JobArtifactSet, TaskContext}
import org.apache.spark.api.python.PythonEvalType
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python.{
  ArrowPythonRunner,
  ArrowPythonWithNamedArgumentRunner,
  PythonUDFRunner
}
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
    call: WorkerCall,
    udfEvalType: Int,
    arguments: ArgumentSource,
    settings: RunnerSettings,
    sqlMetrics: Map[String, SQLMetric])
    extends ArrowPythonWithNamedArgumentRunner(
      call.functions,
      udfEvalType,
      call.parameters,
      call.schema,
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

  // The results are read out in small pieces, so the runner has no need to slice them. Setting
  // both limits is an error, which the runner still reports.
  private def hasBothOutputLimits =
    super.arrowMaxRecordsPerOutputBatch > 0 && super.arrowMaxBytesPerOutputBatch > 0
  override protected def arrowMaxRecordsPerOutputBatch: Int = if (hasBothOutputLimits) 1 else -1
  override protected def arrowMaxBytesPerOutputBatch: Int = if (hasBothOutputLimits) 1 else -1

  override protected def prefersReading: Boolean = arguments.isBacklogged

  /** The results of scalar UDFs, a column for each. */
  def runScalar(resultTypes: Seq[DataType], context: TaskContext): Iterator[ColumnarBatch] = {
    val expected = resultTypes.map(_.transformRecursively { case udt: UserDefinedType[_] =>
      udt.sqlType
    })
    run(context).map { batch =>
      val actual = (0 until batch.numCols).map(batch.column(_).dataType)
      if (!DataType.equalsIgnoreCompatibleCollation(expected, actual)) {
        throw QueryExecutionErrors.arrowDataTypeMismatchError("pandas_udf()", expected, actual)
      }
      batch
    }
  }

  /** The results of a map function, as one column of structs. */
  def runMap(declared: DataType, context: TaskContext): Iterator[ColumnarBatch] = {
    val validates = SQLConf.get.pysparkArrowValidateSchema
    run(context).map { batch =>
      val actual = batch.column(0).dataType
      if (validates && !DataType.equalsIgnoreCompatibleNullability(actual, declared)) {
        val operation = PythonEvalType.toString(udfEvalType)
        throw QueryExecutionErrors.arrowDataTypeMismatchError(operation, Seq(declared), Seq(actual))
      }
      batch
    }
  }

  /** The worker's batches, each valid until the iterator is next asked for one. */
  private def run(context: TaskContext): Iterator[ColumnarBatch] = {
    // The runner frees its Arrow memory only at the end of the input, which a task may not reach.
    context.addTaskCompletionListener[Unit] { _ =>
      batcher.close()
      root.close()
      allocator.close()
    }
    compute(Iterator.empty, context.partitionId(), context)
  }

  // A map function's argument has no name, and its worker expects none.
  override protected def writeUDF(dataOut: DataOutputStream): Unit = udfEvalType match {
    case PythonEvalType.SQL_MAP_ARROW_ITER_UDF | PythonEvalType.SQL_MAP_PANDAS_ITER_UDF =>
      val offsets = call.parameters.map(_.map(_.offset))
      PythonUDFRunner.writeUDFs(dataOut, call.functions, offsets, settings.profiler)
    case _ => super.writeUDF(dataOut)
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
