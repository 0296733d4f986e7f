package org.apache.spark.sql.internal.broadcast

import java.io.{DataInputStream, DataOutputStream}

import org.apache.spark.SparkEnv
import org.apache.spark.api.python.{
  PythonBroadcast,
  PythonFunction,
  PythonWorkerUtils,
  StreamingPythonRunner
}
import org.apache.spark.broadcast.Broadcast

/**
 * A streaming runner that gives its worker the function's broadcast variables. The worker must call
 * `setup_broadcasts` right after it has acknowledged the function.
 */
private[spark] class BroadcastSendingRunner(
    func: PythonFunction,
    connectUrl: String,
    sessionId: String,
    workerModule: String)
    extends StreamingPythonRunner(func, connectUrl, sessionId, workerModule) {

  override def init(): (DataOutputStream, DataInputStream) = {
    val (toWorker, fromWorker) = super.init()
    val variables = Option(func.broadcastVars).toList
      .flatMap(_.toArray(Array.empty[Broadcast[PythonBroadcast]]))
    PythonWorkerUtils.writeBroadcasts(variables, pythonWorker.get, SparkEnv.get, toWorker)
    (toWorker, fromWorker)
  }
}
