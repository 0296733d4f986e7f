package org.apache.spark.sql.pipelines.expectations

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.classic.{DataFrame, Dataset, SparkSession}
import org.apache.spark.sql.execution.WholeStageCodegenExec
import org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.pipelines.queryfunction.FileScans

/** Has every row of a view meet its rules, though the flow that reads it needs only some. */
private[pipelines] object WholeViews {

  /** Checks the views that a batch query may leave unfinished, and gives the query to write. */
  def checkAheadOf(query: DataFrame): DataFrame =
    if (viewsIn(query.logicalPlan).isEmpty) {
      query
    } else {
      val rows = FileScans.forBatch(query, keepingEmptyJoins(query.sparkSession))
      finish(viewsIn(rows.logicalPlan), finishedBy(rows), Dataset.ofRows(rows.sparkSession, _))
      rows
    }

  /** Checks every one of the views. */
  def checkAll(views: Seq[CheckExpectations], session: SparkSession): Unit = {
    lazy val passes = keepingEmptyJoins(session)
    finish(views, Set.empty, view => FileScans.forBatch(Dataset.ofRows(session, view), passes))
  }

  /** The optimizer removes the stream beneath a limit of zero, but not that beneath a filter. */
  def keptIn(stream: LogicalPlan): LogicalPlan = {
    val named = stream.collect { case cte: CTERelationDef => cte.id -> cte.child }.toMap
    def readsView(input: LogicalPlan): Boolean = input.exists {
      case node: CheckExpectations => node.check.streaming
      case reference: CTERelationRef => named.get(reference.cteId).exists(readsView)
      case _ => false
    }
    stream.transformUp {
      case Limit(rows, input) if rows.eval() == 0 && readsView(input) =>
        Filter(Literal.FalseLiteral, input)
    }
  }

  /** A view's readers come before it, and their passes may finish it. */
  private def finish(
      views: Seq[CheckExpectations],
      done: Set[Check],
      rowsOf: LogicalPlan => DataFrame): Unit =
    views.foldLeft(done) { (finished, view) =>
      if (finished(view.check)) {
        finished
      } else {
        val pass = rowsOf(view).groupBy().count()
        pass.collect()
        finished ++ finishedBy(pass)
      }
    }

  /** The streaming views that the optimized plan of a stream's batch may leave unfinished. */
  def cutShortIn(batch: LogicalPlan): Seq[CheckExpectations] = {
    val finished = finishedBy(batch, batch.conf)
    viewsIn(batch).filter(view => view.check.streaming && !finished(view.check))
  }

  def viewsIn(query: LogicalPlan): Seq[CheckExpectations] =
    query.collectWithSubqueries { case node: CheckExpectations if node.check.ofView => node }

  /** Adaptive execution would abandon one side of a join once it finds the other empty. */
  private def keepingEmptyJoins(original: SparkSession): SparkSession = {
    val session = original.cloneSession()
    val (conf, excluded) = (session.sessionState.conf, SQLConf.ADAPTIVE_OPTIMIZER_EXCLUDED_RULES)
    val rules = conf.getConf(excluded).toSeq :+ AQEPropagateEmptyRelation.ruleName
    conf.setConfString(excluded.key, rules.mkString(","))
    session
  }

  private def finishedBy(query: DataFrame): Set[Check] =
    finishedBy(query.queryExecution.optimizedPlan, query.sparkSession.sessionState.conf)

  private def finishedBy(optimized: LogicalPlan, conf: SQLConf): Set[Check] = {
    def finished(plan: LogicalPlan, readToItsEnd: Boolean): Seq[Check] = {
      val inputsAreRead = plan match {
        case _: Aggregate | Sort(_, true, _, _) => true
        case _: LocalLimit | _: GlobalLimit => false
        // A user's function is free to return before its input has ended.
        case _: MapInPandas | _: MapInArrow | _: MapPartitions => false
        case join: Join => readToItsEnd && readsBothSides(join, conf)
        case _ => readToItsEnd
      }
      Seq(plan).collect { case node: CheckExpectations if readToItsEnd => node.check } ++
        plan.children.flatMap(finished(_, inputsAreRead)) ++
        plan.subqueries.flatMap(finished(_, readToItsEnd = true))
    }
    finished(optimized, readToItsEnd = true).toSet
  }

  /** A join with no keys or no generated code does not read one side if the other settles it. */
  private def readsBothSides(join: Join, conf: SQLConf): Boolean =
    ExtractEquiJoinKeys.unapply(join).isDefined &&
      conf.wholeStageEnabled &&
      !join.condition.exists(_.exists(_.isInstanceOf[CodegenFallback])) &&
      !(join +: join.children).exists(p => WholeStageCodegenExec.isTooManyFields(conf, p.schema))
}

/** The views that a stream reads and that are no streams. The optimizer may remove any of them. */
private[pipelines] class StaticViews private (
    @transient private var unchecked: Seq[CheckExpectations])
    extends Serializable {

  /** They have the same rows in every batch, so only the first call does anything. */
  def checkOnce(session: SparkSession): Unit = synchronized {
    WholeViews.checkAll(unchecked, session)
    unchecked = Nil
  }

  override def toString: String = "after static views"
}

private[pipelines] object StaticViews {
  def of(stream: LogicalPlan): Option[StaticViews] =
    Some(WholeViews.viewsIn(stream).filterNot(_.check.streaming))
      .filter(_.nonEmpty)
      .map(new StaticViews(_))
}
