package org.apache.spark.sql.connect.broadcast

import java.io.ObjectInputStream

import scala.reflect.ClassTag

import org.apache.spark.TaskContext
import org.apache.spark.api.python.PythonBroadcast
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.util.Utils

/** A [[SharedBroadcast]] as plans and functions see it: under the id that the client knows. */
private[broadcast] abstract class ServerHandle[T: ClassTag](val variable: SharedBroadcast)
    extends Broadcast[T](variable.id) {

  override protected def assertValid(): Unit = variable.assertLive()

  override protected def doUnpersist(blocking: Boolean): Unit = variable.unpersist(blocking)

  override protected def doDestroy(blocking: Boolean): Unit = variable.destroy(blocking)

  // Spark finds a cached DataFrame by comparing plans, and with them their Python functions.
  override def equals(other: Any): Boolean = other match {
    case that: ServerHandle[_] => id == that.id
    case _ => false
  }

  override def hashCode(): Int = id.hashCode()
}

/** What a Python runner sends to its worker. */
private[broadcast] final class PythonHandle(shared: SharedBroadcast)
    extends ServerHandle[PythonBroadcast](shared) {

  override protected def getValue(): PythonBroadcast = variable.localFile()

  // A reused worker is told a file's path only once and may open it in a later task, so each task
  // brings back a file that was unpersisted.
  private def readObject(in: ObjectInputStream): Unit = {
    in.defaultReadObject()
    if (TaskContext.get() != null) {
      variable.localFile()
    }
  }
}

/** What a Scala or Java function holds. Its value has the classes that the function has. */
private[broadcast] final class JvmHandle(
    shared: SharedBroadcast,
    @transient private var loader: ClassLoader)
    extends ServerHandle[AnyRef](shared) {

  override protected def getValue(): AnyRef = variable.jvmValue(loader)

  private def readObject(in: ObjectInputStream): Unit = {
    in.defaultReadObject()
    loader = Utils.getContextOrSparkClassLoader
  }
}
