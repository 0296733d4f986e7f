package org.apache.spark.sql.pipelines.expectations

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.pipelines.SqlPipelines
import org.apache.spark.sql.pipelines.expectations.Expectation.Action
import org.apache.spark.sql.pipelines.graph._
import org.apache.spark.sql.pipelines.logging.{FlowCounts, PipelineEvent}
import org.apache.spark.sql.pipelines.queryfunction.{FlowScope, ScopedFlowFunction, SqlFlows}

class FlowExpectationsSuite extends SqlPipelines {
  private case class Rule(text: String, action: Action) extends DefinedExpectation {
    override def rule: Expectation = new Expectation(text, action)

    override def condition(scope: FlowScope): Expression =
      spark.sessionState.sqlParser.parseExpression(text)
  }

  private def eventsOf(query: String, rules: DefinedExpectation*): Seq[PipelineEvent] =
    spark.withActive {
      val update = updateOf(s"CREATE MATERIALIZED VIEW checked AS $query")
      val flow = SqlFlows.scoped(update.unresolvedGraph.flows.head.asInstanceOf[UnresolvedFlow])
      flow.func
        .asInstanceOf[ScopedFlowFunction]
        .extendWith(new FlowExpectations("checked", ofView = false, rules.asJava))
      val events = mutable.Buffer.empty[PipelineEvent]
      new PipelineUpdateContextImpl(
        update.unresolvedGraph.copy(flows = Seq(flow)),
        event => events.synchronized(events += event),
        storageRoot = update.storageRoot).pipelineExecution.runPipeline()
      events.synchronized(events.toSeq)
    }

  Seq(true, false).foreach { codegen =>
    test(s"rows are counted, dropped and refused, with whole-stage codegen $codegen") {
      withSQLConf(SQLConf.WHOLESTAGE_CODEGEN_ENABLED.key -> codegen.toString) {
        val numbers = "SELECT nullif(id, 3) AS n FROM range(4)"
        val events = eventsOf(numbers, Rule("n > 0", Action.DROP), Rule("n < 1", Action.KEEP))
        val Seq(counts) = events.map(_.details).collect { case FlowCounts(found) => found }
        assert((counts.rowsWritten, counts.rowsDropped) === ((2, 2)))
        assert(counts.failures.asScala.map(_.rows) === Seq(2, 3))

        val error = eventsOf(numbers, Rule("n >= 0", Action.FAIL)).flatMap(_.error).last
        checkError(
          error.asInstanceOf[SparkThrowable],
          "PIPELINE_EXPECTATION_VIOLATED",
          parameters = Map("flowName" -> "checked", "name" -> "n >= 0", "row" -> "n = NULL"))
        checkAnswer(spark.table("checked"), Seq(Row(1L), Row(2L)))
      }
    }
  }

  test("a partition that is computed again counts once") {
    val tally = new Tally(0)
    def compute(operator: Int, partition: Int, rows: Long): Unit = {
      val task = tally.copyAndReset()
      task.countersOf(operator, false, partition)(Tally.ROWS) = rows
      tally.merge(task)
    }
    compute(operator = 1, partition = 0, rows = 5)
    compute(operator = 1, partition = 1, rows = 9)
    compute(operator = 1, partition = 1, rows = 7)
    compute(operator = 2, partition = 0, rows = 5)
    assert(tally.totals(Long.MaxValue)(Tally.ROWS) === 12)
  }
}
