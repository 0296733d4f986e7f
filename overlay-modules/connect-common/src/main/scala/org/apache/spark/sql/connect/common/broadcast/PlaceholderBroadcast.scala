package org.apache.spark.sql.connect.common.broadcast

import org.apache.spark.broadcast.Broadcast

/**
 * What a reference becomes outside a session, as in the client's check that a closure deserializes.
 * It can be serialized again, but has no value.
 */
private[broadcast] final class PlaceholderBroadcast(broadcastId: Long)
    extends Broadcast[AnyRef](broadcastId) {

  override protected def assertValid(): Unit = missing

  override protected def getValue(): AnyRef = missing

  override protected def doUnpersist(blocking: Boolean): Unit = missing

  override protected def doDestroy(blocking: Boolean): Unit = missing

  private def missing: Nothing = throw BroadcastErrors.notFound(id)

  private def writeReplace(): AnyRef = ConnectBroadcastRef.record(id)
}
