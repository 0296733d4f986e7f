package org.apache.spark.sql.pipelines.expectations

import java.util.{List => JList}

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions.{Alias, Expression}
import org.apache.spark.sql.catalyst.plans.logical.{Generate, LogicalPlan, Project}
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
    Dataset.ofRows(
      query.sparkSession,
      Project(columns, CheckExpectations(check, outcomes, shown, evaluated)))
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
    if (generatorsIn(evaluated) > generatorsIn(plan) ||
      evaluated.output.size != plan.output.size + some.size) {
      throw ExpectationErrors.notOneValueARow(flowName, some.head.rule)
    }
    some.zip(evaluated.output.drop(plan.output.size)).foreach { case (one, outcome) =>
      if (outcome.dataType != BooleanType) {
        throw ExpectationErrors.notBoolean(flowName, one.rule, outcome.dataType)
      }
    }
    evaluated
  }

  private def generatorsIn(plan: LogicalPlan): Int = plan.collect { case _: Generate => }.size
}
