package org.apache.spark.sql.pipelines.expectations

import java.util.{List => JList}

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, UnaryNode}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}

/**
 * Counts the rows that fail each rule, and drops them or fails as the rule says. It is no `Filter`,
 * so that the optimizer moves no predicate or limit below it, where it would hide rows.
 *
 * @param outcomes
 *   the child's column with each rule's condition
 * @param shown
 *   the columns of an offending row, if a rule can fail the flow
 * @param staticViews
 *   on top of a stream, the views to check before its first batch
 */
private[pipelines] case class CheckExpectations(
    check: Check,
    outcomes: Seq[Expression],
    shown: Seq[Expression],
    staticViews: Option[StaticViews],
    child: LogicalPlan)
    extends UnaryNode {

  override def output: Seq[Attribute] = child.output

  override def outputOrdering: Seq[SortOrder] = if (check.ofView) Nil else child.outputOrdering

  override def maxRows: Option[Long] = child.maxRows

  override protected def withNewChildInternal(newChild: LogicalPlan): CheckExpectations =
    copy(child = newChild)
}

private[pipelines] object CheckExpectations {

  /** Those of the views that the query reads come first. */
  def allIn(query: LogicalPlan): JList[Check] =
    query
      .collectWithSubqueries { case node: CheckExpectations => node.check }
      .reverse
      .distinct
      .asJava

  /** The sessions that are cloned from this one, as a stream's is, inherit the strategy. */
  def allowIn(spark: SparkSession): Unit = spark.experimental.synchronized {
    if (!spark.experimental.extraStrategies.contains(Strategy)) {
      spark.experimental.extraStrategies :+= Strategy
    }
  }

  private object Strategy extends SparkStrategy {

    /** A tag, since adaptive execution finds the planned nodes by their identity. */
    private val CUT_SHORT = TreeNodeTag[Unit]("expectations.cutShort")

    override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
      case CheckExpectations(check, outcomes, shown, staticViews, child) =>
        if (check.streaming && !check.ofView) {
          WholeViews.cutShortIn(plan).foreach(_.setTagValue(CUT_SHORT, ()))
        }
        val ownPass = plan.getTagValue(CUT_SHORT).isDefined
        CheckExpectationsExec(check, outcomes, shown, staticViews, ownPass, planLater(child)) :: Nil
      case _ => Nil
    }
  }
}
