package org.apache.spark.broadcast

import scala.reflect.ClassTag

import org.apache.spark.internal.Logging

/**
 * Stands in for spark-core's class of this name on a Spark Connect client, which has no spark-core.
 * Code compiled against one runs against the other, so the signatures must agree. That goes for
 * spark-core's own subclasses too, where a client has both jars.
 */
abstract class Broadcast[T: ClassTag](val id: Long) extends Serializable with Logging {

  @volatile private var destroyed = false

  /** The value that was broadcast. */
  def value: T = {
    assertValid()
    getValue()
  }

  /** Frees the executors' copies in the background. They fetch the value again on next use. */
  def unpersist(): Unit = unpersist(blocking = false)

  /** Frees the executors' copies, and waits for that if `blocking`. */
  def unpersist(blocking: Boolean): Unit = {
    assertValid()
    doUnpersist(blocking)
  }

  /** Frees the value everywhere. The variable cannot be used afterwards. */
  def destroy(): Unit = destroy(blocking = false)

  private[spark] def destroy(blocking: Boolean): Unit = {
    assertValid()
    destroyed = true
    doDestroy(blocking)
  }

  private[spark] def isValid: Boolean = !destroyed

  protected def getValue(): T

  protected def doUnpersist(blocking: Boolean): Unit

  protected def doDestroy(blocking: Boolean): Unit

  protected def assertValid(): Unit = {
    if (destroyed) {
      throw new IllegalStateException(s"$this cannot be used after it was destroyed.")
    }
  }

  override def toString: String = s"Broadcast($id)"
}
