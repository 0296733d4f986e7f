package org.apache.spark.sql.execution.python.columnar

import java.io.DataOutputStream

import org.apache.spark.JobArtifactSet
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python.{
  ArrowPythonRunner,
  ArrowPythonWithNamedArgumentRunner,
  PythonUDFRunner
}
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.internal.SQLConf

/** The session that a plan was made in, as a worker knows it. */
private[columnar] class WorkerSession(@transient plan: SparkPlan) extends Serializable {
  val artifactId: Option[String] = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
  val logId: Option[String] =
    Option(plan.session).filter(_.sessionState.conf.pythonWorkerLoggingEnabled).map(_.sessionUUID)
}

/** The settings of a runner that are read on the driver. */
private[columnar] class RunnerSettings(@transient conf: SQLConf, val session: WorkerSession)
    extends Serializable {
  val timeZoneId: String = conf.sessionLocalTimeZone
  val largeVarTypes: Boolean = conf.arrowUseLargeVarTypes
  val workerConf: Map[String, String] = ArrowPythonRunner.getPythonRunnerConfMap(conf)
  val profiler: Option[String] = conf.pythonUDFProfiler
}

private[columnar] abstract class StockRunner(
    call: WorkerCall,
    settings: RunnerSettings,
    metrics: Map[String, SQLMetric])
    extends ArrowPythonWithNamedArgumentRunner(
      call.functions,
      call.evalType,
      call.parameters.map(_.map(p => ArgumentMetadata(p.offset, p.name))),
      call.schema,
      settings.timeZoneId,
      settings.largeVarTypes,
      settings.workerConf,
      metrics,
      settings.session.artifactId,
      settings.session.logId,
      settings.profiler) {

  // A map function's argument has no name, and its worker expects none.
  override protected def writeUDF(dataOut: DataOutputStream): Unit =
    if (call.isMap)
      PythonUDFRunner.writeUDFs(dataOut, call.functions, call.offsets, settings.profiler)
    else super.writeUDF(dataOut)
}
