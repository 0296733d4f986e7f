package org.apache.spark.sql.pipelines.queryfunction

import java.util.{Collection => JCollection, Optional, Set => JSet}

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.spark.sql.catalyst.{AliasIdentifier, TableIdentifier}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.classic.{DataFrame, Dataset, SparkSession}
import org.apache.spark.sql.pipelines.graph._

/** A flow function that plans and analyses its query in a [[FlowScope]]. */
private[sql] abstract class ScopedFlowFunction extends FlowFunction {
  @volatile private var currentLayout = DatasetLayout.AS_DEFINED
  @volatile private var extension = QueryExtension.NONE
  @volatile private var lastMissing = Optional.empty[TableIdentifier]()

  final def layout: DatasetLayout = currentLayout

  final def useLayout(layout: DatasetLayout): Unit = currentLayout = layout

  final def extendWith(extension: QueryExtension): Unit = this.extension = extension

  /** The dataset whose schema the last analysis lacked, if that is why it failed. */
  final def awaited: Optional[TableIdentifier] = lastMissing

  protected def newScope(inputs: GraphInputs, origin: QueryOrigin): FlowScope

  @throws[Exception]
  protected def plan(scope: FlowScope): LogicalPlan

  final override def call(
      allInputs: Set[TableIdentifier],
      availableInputs: Seq[Input],
      configuration: Map[String, String],
      queryContext: QueryContext,
      queryOrigin: QueryOrigin): FlowFunctionResult = {
    val inputs = new GraphInputs(allInputs, availableInputs, queryContext)
    val scope = newScope(inputs, queryOrigin)
    def analyze() = extension.extend(scope.analyze(plan(scope)), scope)
    val dataFrame = Try(scope.run(configuration.asJava, () => analyze())).map(inActiveSession)
    lastMissing = scope.missing

    val reads = scope.binder.reads
    val requested = scope.touched.asScala.toSet
    val batch = reads.flatMap(_.batchInputs)
    val streaming = reads.flatMap(_.streamingInputs)
    val onlyAnalysed = (requested -- (batch ++ streaming).map(_.input.identifier))
      .flatMap(inputs.find(_))
      .map(input => ResolvedInput(input, AliasIdentifier(input.identifier.table)))
    val result = FlowFunctionResult(
      requestedInputs = requested,
      batchInputs = onlyAnalysed ++ batch,
      streamingInputs = streaming.toSet,
      usedExternalInputs = reads.flatMap(_.usedExternalInputs).toSet,
      dataFrame = dataFrame,
      sqlConf = configuration)
    StockGraph.withWarningsOf(reads, result)
  }

  /** A run hears only of its own session's streams, and another one may have defined the flow. */
  private def inActiveSession(query: DataFrame): DataFrame = {
    val active = SparkSession.active
    if (query.sparkSession eq active) query else Dataset.ofRows(active, query.logicalPlan)
  }
}

/** The function of a flow whose query is already parsed, as those of SQL files are. */
private[sql] class ParsedFlowFunction(query: LogicalPlan) extends ScopedFlowFunction {
  private val registered = new Registrations(SparkSession.active)
  @volatile private var datasets: Option[JSet[TableIdentifier]] = None
  @volatile private var tables: JCollection[Table] = JSet.of()

  /**
   * Gives the graph's datasets, which a flow's inputs no longer list when it is about to run, and
   * the definitions of its tables, which tell where their files are.
   */
  def useGraph(datasets: JSet[TableIdentifier], tables: JCollection[Table]): Unit = {
    this.datasets = Some(datasets)
    this.tables = tables
  }

  override protected def newScope(inputs: GraphInputs, origin: QueryOrigin): FlowScope = {
    val spark = SparkSession.active
    val flowName = origin.objectName.getOrElse("")
    val known = datasets.getOrElse(inputs.all.asJava)
    val names = new DatasetNames(spark, known, tables, inputs.queryContext, flowName)
    new FlowScope(spark, flowName, inputs, names, layout, registered)
  }

  override protected def plan(scope: FlowScope): LogicalPlan = query
}
