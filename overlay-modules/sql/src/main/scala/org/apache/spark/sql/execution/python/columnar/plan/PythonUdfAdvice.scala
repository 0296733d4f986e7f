package org.apache.spark.sql.execution.python.columnar.plan

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper

/** Tells `EXPLAIN` and the event log which Python functions stay in Spark's operators, and why. */
private[sql] object PythonUdfAdvice extends AdaptiveSparkPlanHelper {
  val ReasonKey = "NotColumnarBecause"

  /** What the event log holds about a node, beside its name and metrics. */
  def metadataOf(plan: SparkPlan): Map[String, String] =
    plan.getTagValue(ColumnarPythonRules.Reason).map(ReasonKey -> _).toMap

  /** Appends nothing if there is nothing to say. */
  def add(plan: SparkPlan, append: String => Unit): Unit = {
    val advice = collectWithSubqueries(plan) { case stock @ Replacement(_) =>
      val how = if (stock.nodeName.contains("Eval")) "row by row" else "group by group"
      stock.getTagValue(ColumnarPythonRules.Reason).toList.flatMap { reason =>
        Replacement.callsOf(stock).map(call => s"${call.name} runs $how: $reason.\n")
      }
    }.flatten.distinct
    if (advice.nonEmpty) {
      append(advice.mkString("\n== Python UDFs ==\n", "", ""))
    }
  }
}
