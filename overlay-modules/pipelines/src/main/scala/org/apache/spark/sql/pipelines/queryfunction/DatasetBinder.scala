package org.apache.spark.sql.pipelines.queryfunction

import java.util.{Map => JMap}
import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.TableIdentifier
import org.apache.spark.sql.catalyst.analysis._
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, SubqueryAlias}
import org.apache.spark.sql.classic.{DataFrame, Dataset, SparkSession}
import org.apache.spark.sql.pipelines.graph._

/** The rules that replace the names in a flow's plan by the datasets and tables that they mean. */
private[queryfunction] class DatasetBinder(
    spark: SparkSession,
    scope: FlowScope,
    queryContext: QueryContext) {

  private val loaded = new ConcurrentLinkedQueue[FlowFunctionResult]

  /** One result for each name that was replaced. */
  def reads: Seq[FlowFunctionResult] = loaded.asScala.toSeq

  /** Leaves the names of other tables alone, for the analyzer or a later call of `analyze`. */
  def bindDatasets(plan: LogicalPlan, arguments: JMap[String, LogicalPlan]): LogicalPlan =
    CTESubstitution(plan).transformWithSubqueries(datasetRule(arguments))

  /** The same for an operator's subqueries alone, and not for its inputs, which have plan ids. */
  def bindSubqueries(plan: LogicalPlan, arguments: JMap[String, LogicalPlan]): LogicalPlan =
    plan
      .mapChildren { child =>
        val isInput = child.getTagValue(LogicalPlan.PLAN_ID_TAG).isDefined
        if (isInput) child else bindSubqueries(child, arguments)
      }
      .transformExpressions { case subquery: SubqueryExpression =>
        // The planner analyses some operators at once, and knows only stored tables.
        if (subquery.plan.resolved) {
          subquery.plan.foreachWithSubqueries {
            case read: SubqueryAlias if find(read.alias, arguments).nonEmpty =>
              throw scope.refuseOwnView(read.alias)
            case _ =>
          }
        }
        subquery.withNewPlan(bindDatasets(subquery.plan, arguments))
      }

  def analyze(plan: LogicalPlan): DataFrame = {
    val otherTables: PartialFunction[LogicalPlan, LogicalPlan] = { case u: UnresolvedRelation =>
      replace(u, load(u, None))
    }
    val rule = datasetRule(JMap.of()).orElse(otherTables)
    Dataset.ofRows(spark, CTESubstitution(plan).transformWithSubqueries(rule))
  }

  private def datasetRule(
      arguments: JMap[String, LogicalPlan]): PartialFunction[LogicalPlan, LogicalPlan] = {
    case UnresolvedRelation(Seq(name), _, _) if find(name, arguments).nonEmpty =>
      SubqueryAlias(name, find(name, arguments).get)

    case u @ UnresolvedRelation(PipelineDataset(dataset), _, _) =>
      val read = load(u.copy(multipartIdentifier = dataset.nameParts), scope.open(dataset))
      replace(u, scope.layout.arrange(dataset, read))

    case UnresolvedRelation(name @ FilesOf(dataset), _, _) =>
      throw scope.refuseFiles(dataset, name.last)

    // The name in IDENTIFIER(expression) is known only once the analyzer has folded it.
    case p: PlanWithUnresolvedIdentifier =>
      p.copy(planBuilder = (name, children) =>
        p.planBuilder(name, children).transformUpWithSubqueries(datasetRule(arguments)))

    case StoredTableName(Seq(name)) if find(name, arguments).nonEmpty =>
      throw scope.refuseOwnView(name)

    // DESCRIBE and SHOW would answer from the table of an earlier run.
    case StoredTableName(PipelineDataset(dataset)) =>
      throw scope.refuseStoredTable(dataset)
  }

  private def find(name: String, arguments: JMap[String, LogicalPlan]): Option[LogicalPlan] =
    arguments.asScala.collectFirst {
      case (argument, plan) if spark.sessionState.conf.resolver(argument, name) => plan
    }

  private object PipelineDataset {
    def unapply(name: Seq[String]): Option[TableIdentifier] =
      Option(scope.names.byName(name.asJava).orElse(null))
  }

  private object StoredTableName {
    def unapply(plan: LogicalPlan): Option[Seq[String]] = plan match {
      case table: UnresolvedTableOrView => Some(table.multipartIdentifier)
      case table: UnresolvedTable => Some(table.multipartIdentifier)
      case _ => None
    }
  }

  private object FilesOf {
    def unapply(name: Seq[String]): Option[TableIdentifier] =
      Option(scope.names.byFiles(name.asJava).orElse(null))
  }

  private def load(relation: UnresolvedRelation, input: Option[Input]): LogicalPlan = {
    val result = FlowAnalysis
      .createFlowFunctionFromLogicalPlan(relation)
      .call(input.map(_.identifier).toSet, input.toSeq, Map.empty, queryContext, QueryOrigin.empty)
    loaded.add(result)
    result.dataFrame.get.queryExecution.analyzed
  }

  /** Spark Connect finds the DataFrame that a column came from by a tag on its plan. */
  private def replace(relation: UnresolvedRelation, replacement: LogicalPlan): LogicalPlan = {
    replacement.mergeTagsFrom(relation)
    replacement
  }
}
