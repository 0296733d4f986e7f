package org.apache.spark.sql.execution.python.columnar

import org.apache.spark.api.python.ChainedPythonFunctions
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.types.StructType

/** What a worker is told: the functions, the columns that each takes, and the columns' types. */
private[columnar] case class WorkerCall(
    functions: Seq[(ChainedPythonFunctions, Long)],
    parameters: Array[Array[ArgumentMetadata]],
    schema: StructType)

private[columnar] object WorkerCall {
  def onWholeRows(udf: PythonUDF, rows: StructType): WorkerCall = WorkerCall(
    Seq((ChainedPythonFunctions(Seq(udf.func)), udf.resultId.id)),
    Array(Array(ArgumentMetadata(0, None))),
    new StructType().add("struct", rows))
}
