package org.apache.spark.sql.pipelines.expectations

import scala.jdk.CollectionConverters._

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.BindReferences.bindReferences
import org.apache.spark.sql.catalyst.expressions.codegen._
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, UnknownPartitioning}
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.pipelines.expectations.Expectation.Action

/**
 * Runs [[CheckExpectations]] in the pass that computes the rows.
 *
 * @param ownPass
 *   whether to check all rows first, as the operators above may not ask for them
 */
private[pipelines] case class CheckExpectationsExec(
    check: Check,
    outcomes: Seq[Expression],
    shown: Seq[Expression],
    staticViews: Option[StaticViews],
    ownPass: Boolean,
    child: SparkPlan)
    extends UnaryExecNode
    with CodegenSupport {

  @transient private var countersTerm: String = _

  private def actions: Seq[Action] = check.rules.asScala.map(_.action).toSeq

  override def output: Seq[Attribute] = child.output

  // A join stops reading one side when the other ends. Without these two, it shuffles a view first.
  override def outputOrdering: Seq[SortOrder] = if (check.ofView) Nil else child.outputOrdering

  override def outputPartitioning: Partitioning =
    if (check.ofView) {
      UnknownPartitioning(child.outputPartitioning.numPartitions)
    } else {
      child.outputPartitioning
    }

  /** Spark prepares every operator of a plan, also one that it then does not execute. */
  override protected def doPrepare(): Unit = {
    staticViews.foreach(_.checkOnce(session))
    if (ownPass) {
      // Under this operator's own id, a later pass that ends early would replace the counts.
      checkedRows(operator = ~id).count()
    }
  }

  override protected def doExecute(): RDD[InternalRow] = checkedRows(id)

  private def checkedRows(operator: Int): RDD[InternalRow] = {
    val (check, actions) = (this.check, this.actions.toArray)
    val conditions = bindReferences(outcomes, child.output).toArray
    val columns = bindReferences(shown, child.output)
    child.execute().mapPartitionsWithIndexInternal { (partition, rows) =>
      val counters = check.countersOf(operator, partition)
      rows.filter { row =>
        var kept = true
        var rule = 0
        while (rule < conditions.length) {
          if (conditions(rule).eval(row) != true) {
            if (actions(rule) == Action.FAIL) {
              throw check.violation(rule, new InterpretedProjection(columns)(row))
            }
            counters(Tally.FIRST_RULE + rule) += 1
            kept &= actions(rule) == Action.KEEP
          }
          rule += 1
        }
        counters(Tally.ROWS) += 1
        if (!kept) counters(Tally.DROPPED) += 1
        kept
      }
    }
  }

  override def inputRDDs(): Seq[RDD[InternalRow]] = child.asInstanceOf[CodegenSupport].inputRDDs()

  /** A limit in a view's reader ends the scan only if the view's rows have been checked. */
  override def limitNotReachedChecks: Seq[String] =
    if (check.tally.isZero) Nil else super.limitNotReachedChecks

  override protected def doProduce(ctx: CodegenContext): String = {
    countersTerm = ctx.addMutableState("long[]", "counters", forceInline = true)
    ctx.addPartitionInitializationStatement(
      s"$countersTerm = ${ctx.addReferenceObj("check", check)}.countersOf(" +
        s"(Integer) ${ctx.addReferenceObj("operator", Int.box(id))}, partitionIndex);")
    child.asInstanceOf[CodegenSupport].produce(ctx, this)
  }

  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String = {
    val dropped = ctx.freshName("dropped")
    val failures = bindReferences(outcomes, child.output).map(_.genCode(ctx)).map { outcome =>
      s"(${outcome.isNull} | !${outcome.value})"
    }
    def failuresOf(action: Action) =
      failures.zipWithIndex.filter { case (_, rule) => actions(rule) == action }
    val counting = failures.zipWithIndex.map { case (failed, rule) =>
      s"$countersTerm[${Tally.FIRST_RULE + rule}] += $failed ? 1 : 0;"
    }
    s"""
       |${failFlow(ctx, failuresOf(Action.FAIL))}
       |${counting.mkString("\n")}
       |boolean $dropped = ${("false" +: failuresOf(Action.DROP).map(_._1)).mkString(" | ")};
       |$countersTerm[${Tally.ROWS}]++;
       |if ($dropped) {
       |  $countersTerm[${Tally.DROPPED}]++;
       |} else {
       |  ${consume(ctx, input)}
       |}
     """.stripMargin
  }

  private def failFlow(ctx: CodegenContext, failures: Seq[(String, Int)]): String =
    if (failures.isEmpty) {
      ""
    } else {
      val rule = failures.map { case (failed, index) => s"$failed ? $index : " }.mkString + "-1"
      val row = GenerateUnsafeProjection.createCode(ctx, bindReferences(shown, child.output))
      s"""
         |if (${failures.map(_._1).mkString(" | ")}) {
         |  ${row.code}
         |  throw ${ctx.addReferenceObj("check", check)}.violation($rule, ${row.value});
         |}
       """.stripMargin
    }

  override protected def withNewChildInternal(newChild: SparkPlan): CheckExpectationsExec =
    copy(child = newChild)
}
