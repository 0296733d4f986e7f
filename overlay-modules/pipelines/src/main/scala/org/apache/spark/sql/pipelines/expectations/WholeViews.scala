package org.apache.spark.sql.pipelines.expectations

import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.classic.{DataFrame, Dataset}
import org.apache.spark.sql.execution.WholeStageCodegenExec
import org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.pipelines.queryfunction.FileScans

/** Has every row of a view meet its rules, though the batch flow that reads it needs only some. */
private[pipelines] object WholeViews {

  /** Checks the views that the query may leave unfinished, and gives the query to write. */
  def checkAheadOf(query: DataFrame): DataFrame =
    if (viewsIn(query.logicalPlan).isEmpty) {
      query
    } else {
      val rows = keepingEmptyJoins(query)
      // A view's readers come before it, and their passes may finish it.
      viewsIn(rows.logicalPlan).foldLeft(finishedBy(rows)) { (finished, view) =>
        if (finished(view.check)) {
          finished
        } else {
          val pass = Dataset.ofRows(rows.sparkSession, view).groupBy().count()
          pass.collect()
          finished ++ finishedBy(pass)
        }
      }
      rows
    }

  private def viewsIn(query: LogicalPlan): Seq[CheckExpectations] =
    query.collectWithSubqueries { case node: CheckExpectations if node.check.ofView => node }

  /** Adaptive execution would abandon one side of a join once it finds the other empty. */
  private def keepingEmptyJoins(query: DataFrame): DataFrame = {
    val session = query.sparkSession.cloneSession()
    val (conf, excluded) = (session.sessionState.conf, SQLConf.ADAPTIVE_OPTIMIZER_EXCLUDED_RULES)
    val rules = conf.getConf(excluded).toSeq :+ AQEPropagateEmptyRelation.ruleName
    conf.setConfString(excluded.key, rules.mkString(","))
    FileScans.forBatch(query, session)
  }

  private def finishedBy(query: DataFrame): Set[Check] = {
    def finished(plan: LogicalPlan, readToItsEnd: Boolean): Seq[Check] = {
      val inputsAreRead = plan match {
        case _: Aggregate | Sort(_, true, _, _) => true
        case _: LocalLimit | _: GlobalLimit => false
        case join: Join =>
          readToItsEnd && readsBothSides(join, query.sparkSession.sessionState.conf)
        case _ => readToItsEnd
      }
      Seq(plan).collect { case node: CheckExpectations if readToItsEnd => node.check } ++
        plan.children.flatMap(finished(_, inputsAreRead)) ++
        plan.subqueries.flatMap(finished(_, readToItsEnd = true))
    }
    finished(query.queryExecution.optimizedPlan, readToItsEnd = true).toSet
  }

  /** A join with no keys or no generated code does not read one side if the other settles it. */
  private def readsBothSides(join: Join, conf: SQLConf): Boolean =
    ExtractEquiJoinKeys.unapply(join).isDefined &&
      conf.wholeStageEnabled &&
      !join.condition.exists(_.exists(_.isInstanceOf[CodegenFallback])) &&
      !(join +: join.children).exists(p => WholeStageCodegenExec.isTooManyFields(conf, p.schema))
}
