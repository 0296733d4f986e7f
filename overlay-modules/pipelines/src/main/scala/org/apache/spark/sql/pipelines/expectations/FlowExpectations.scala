package org.apache.spark.sql.pipelines.expectations

import java.util.{List => JList}

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions.{Alias, Expression}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.classic.{DataFrame, Dataset, SparkSession}
import org.apache.spark.sql.pipelines.queryfunction.{FlowScope, QueryExtension}
import org.apache.spark.sql.types.BooleanType

/** A rule as it was defined. Its condition is planned for each analysis of a flow. */
private[sql] trait DefinedExpectation {
  def rule: Expectation

  @throws[Exception]
  def condition(scope: FlowScope): Expression
}

/** Puts the check of a flow's rules on top of its query. With no rules, it counts the rows. */
private[sql] class FlowExpectations(
    flowName: String,
    ofView: Boolean,
    definitions: JList[DefinedExpectation])
    extends QueryExtension {

  private val defined = definitions.asScala.toSeq
  private val rules = defined.map(_.rule)

  override def extend(query: DataFrame, scope: FlowScope): DataFrame = {
    rules.diff(rules.distinctBy(_.name)).foreach { repeated =>
      throw ExpectationErrors.repeatedName(flowName, repeated)
    }
    val plan = query.queryExecution.analyzed
    val evaluated = withOutcomes(plan, scope)
    val (columns, outcomes) = evaluated.output.splitAt(plan.output.size)
    val shown = if (rules.exists(_.action == Expectation.Action.FAIL)) columns else Nil

    val tally = new Tally(rules.size)
    query.sparkSession.sparkContext.register(tally)
    val check =
      new Check(flowName, ofView, plan.isStreaming, plan.schema, JList.copyOf(rules.asJava), tally)
    Seq(query.sparkSession, SparkSession.active).foreach(CheckExpectations.allowIn)
    val checked = withoutFinalSort(evaluated).filter(_ => ofView) match {
      case Some((sort, unsorted)) =>
        sort.copy(child = CheckExpectations(check, outcomes, shown, None, unsorted))
      case None if plan.isStreaming && !ofView =>
        val stream = WholeViews.keptIn(evaluated)
        CheckExpectations(check, outcomes, shown, StaticViews.of(stream), stream)
      case None => CheckExpectations(check, outcomes, shown, None, evaluated)
    }
    Dataset.ofRows(query.sparkSession, Project(columns, checked))
  }

  /** A reader's limit takes the first rows of a sorted view only if it finds the sort on top. */
  private def withoutFinalSort(plan: LogicalPlan): Option[(Sort, LogicalPlan)] = plan match {
    case sort: Sort if sort.global => Some(sort -> sort.child)
    case _: Project | _: Filter | _: SubqueryAlias | _: View
        if plan.expressions.forall(_.deterministic) =>
      withoutFinalSort(plan.children.head).map { case (sort, unsorted) =>
        sort -> (plan match {
          case Project(columns, _) => Project(columns ++ (sort.references -- plan.output), unsorted)
          case filter: Filter => filter.copy(child = unsorted)
          case _ => unsorted
        })
      }
    case _ => None
  }

  /** The rules are analysed together, and one by one only to find which is at fault. */
  private def withOutcomes(plan: LogicalPlan, scope: FlowScope): LogicalPlan =
    try {
      if (defined.isEmpty) plan else evaluate(plan, defined, scope)
    } catch {
      case failure: AnalysisException if scope.missing.isEmpty =>
        defined.foreach(one => evaluate(plan, Seq(one), scope))
        throw failure
    }

  /** An error is put down to the first of the rules. */
  private def evaluate(
      plan: LogicalPlan,
      some: Seq[DefinedExpectation],
      scope: FlowScope): LogicalPlan = {
    val evaluated =
      try {
        val outcomes = some.zipWithIndex.map { case (one, index) =>
          Alias(one.condition(scope), s"_expectation_$index")()
        }
        scope.analyze(Project(plan.output ++ outcomes, plan)).queryExecution.analyzed
      } catch {
        case e: AnalysisException if scope.missing.isEmpty =>
          throw if (e.getCondition == "MISSING_GROUP_BY") {
            ExpectationErrors.notOneValueARow(flowName, some.head.rule)
          } else {
            ExpectationErrors.unresolved(flowName, some.head.rule, e.getSimpleMessage)
          }
      }
    def adds(operators: PartialFunction[LogicalPlan, Unit]) =
      evaluated.collect(operators).size > plan.collect(operators).size
    if (adds { case _: Generate | _: Expand | _: Filter | _: Aggregate => } ||
      evaluated.output.size != plan.output.size + some.size) {
      throw ExpectationErrors.notOneValueARow(flowName, some.head.rule)
    }
    if (plan.isStreaming && adds { case _: Window => }) {
      throw ExpectationErrors.windowOverStream(flowName, some.head.rule)
    }
    some.zip(evaluated.output.drop(plan.output.size)).foreach { case (one, outcome) =>
      if (outcome.dataType != BooleanType) {
        throw ExpectationErrors.notBoolean(flowName, one.rule, outcome.dataType)
      }
    }
    evaluated
  }
}
