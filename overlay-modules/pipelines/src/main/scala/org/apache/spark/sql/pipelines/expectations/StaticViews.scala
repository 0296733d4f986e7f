package org.apache.spark.sql.pipelines.expectations

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.classic.SparkSession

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
