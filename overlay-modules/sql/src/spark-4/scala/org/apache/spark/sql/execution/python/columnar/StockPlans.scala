package org.apache.spark.sql.execution.python.columnar

import org.apache.spark.api.python.PythonEvalType.{SQL_MAP_ARROW_ITER_UDF, SQL_MAP_PANDAS_ITER_UDF}
import org.apache.spark.sql.catalyst.expressions.{Expression, NamedArgumentExpression}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.{MapInArrowExec, MapInPandasExec}
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Reads Spark's own plan nodes and batches. */
private[columnar] object StockPlans {
  val udfHasUseArrow: Boolean = true

  val columnarMap: PartialFunction[SparkPlan, ColumnarMapInBatchExec] = {
    case MapInArrowExec(func, output, child, barrier, profile) =>
      ColumnarMapInBatchExec(func, output, child, SQL_MAP_ARROW_ITER_UDF, barrier, profile)
    case MapInPandasExec(func, output, child, barrier, profile) =>
      ColumnarMapInBatchExec(func, output, child, SQL_MAP_PANDAS_ITER_UDF, barrier, profile)
  }

  def keywordAndValue(argument: Expression): (Option[String], Expression) = argument match {
    case NamedArgumentExpression(name, value) => (Some(name), value)
    case _ => (None, argument)
  }

  def release(batch: ColumnarBatch): Unit = batch.closeIfFreeable()
}
