package org.apache.spark.sql.connect.common.broadcast

import org.apache.spark.SparkThrowable

private[broadcast] object ErrorConditions {
  def of(error: SparkThrowable): String = error.getCondition
}
