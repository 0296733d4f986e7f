package org.apache.spark.sql.execution.python.columnar

import org.apache.spark.JobArtifactSet
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python.ArrowPythonRunner
import org.apache.spark.sql.internal.SQLConf

/** The session that a plan was made in, as a worker knows it. */
private[columnar] class WorkerSession(@transient plan: SparkPlan) extends Serializable {
  val artifactId: Option[String] = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
}

/** The settings of a runner that are read on the driver. */
private[columnar] class RunnerSettings(@transient conf: SQLConf, val session: WorkerSession)
    extends Serializable {
  val timeZoneId: String = conf.sessionLocalTimeZone
  val largeVarTypes: Boolean = conf.arrowUseLargeVarTypes
  val workerConf: Map[String, String] = ArrowPythonRunner.getPythonRunnerConfMap(conf)
  val maxRecords: Int = conf.arrowMaxRecordsPerBatch
}

private[columnar] abstract class StockRunner(
    call: WorkerCall,
    settings: RunnerSettings,
    metrics: Map[String, SQLMetric])
    extends ArrowPythonRunner(
      call.functions.map(_._1),
      call.evalType,
      call.offsets,
      call.schema,
      settings.timeZoneId,
      settings.largeVarTypes,
      settings.workerConf,
      metrics,
      settings.session.artifactId)
