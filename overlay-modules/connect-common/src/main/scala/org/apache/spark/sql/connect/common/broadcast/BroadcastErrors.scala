package org.apache.spark.sql.connect.common.broadcast

import org.apache.spark.{SparkRuntimeException, SparkThrowable, SparkUnsupportedOperationException}

/** The error conditions of broadcast variables, for the client and the server. */
private[sql] object BroadcastErrors {
  private val NOT_FOUND = "BROADCAST_NOT_FOUND"

  def notFound(id: Long): RuntimeException = notFound(id.toString)

  def notFound(id: String): RuntimeException =
    new SparkRuntimeException(NOT_FOUND, Map("id" -> id))

  def isNotFound(error: Throwable): Boolean = error match {
    case e: SparkThrowable => ErrorConditions.of(e) == NOT_FOUND
    case _ => false
  }

  def valueTooLarge(size: Long, maxSize: Long): RuntimeException =
    new SparkRuntimeException(
      "BROADCAST_VALUE_TOO_LARGE",
      Map("size" -> size.toString, "maxSize" -> maxSize.toString))

  def invalidUpload(reason: String): RuntimeException =
    new SparkRuntimeException("BROADCAST_UPLOAD_INVALID", Map("reason" -> reason))

  def unsupportedByServer(): RuntimeException =
    new SparkUnsupportedOperationException(
      "BROADCAST_NOT_SUPPORTED_BY_SERVER",
      Map.empty[String, String])
}
