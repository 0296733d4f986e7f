package org.apache.spark.sql.internal.broadcast

import java.io.{DataInputStream, DataOutputStream, FileInputStream}

import org.apache.spark.SparkEnv
import org.apache.spark.api.python.{PythonFunction, StreamingPythonRunner}
import org.apache.spark.util.Utils

/**
 * A streaming runner that gives its worker the pickles of the function's broadcast variables. The
 * worker must call `receive_broadcasts` right after it has acknowledged the function.
 */
private[spark] class BroadcastSendingRunner(
    func: PythonFunction,
    connectUrl: String,
    sessionId: String,
    workerModule: String)
    extends StreamingPythonRunner(func, connectUrl, sessionId, workerModule) {

  override def init(): (DataOutputStream, DataInputStream) = {
    val (toWorker, fromWorker) = super.init()
    toWorker.writeInt(func.broadcastVars.size)
    func.broadcastVars.forEach { variable =>
      toWorker.writeLong(variable.id)
      val stored = new FileInputStream(variable.value.path)
      Utils.tryWithResource(SparkEnv.get.serializerManager.wrapForEncryption(stored)) { pickle =>
        for (block <- Iterator.continually(pickle.readNBytes(1 << 20)).takeWhile(_.nonEmpty)) {
          toWorker.writeInt(block.length)
          toWorker.write(block)
        }
      }
      toWorker.writeInt(0)
    }
    (toWorker, fromWorker)
  }
}
