package org.apache.spark.sql.pipelines.storage

import java.util.function.Supplier

import scala.jdk.OptionConverters._

import org.apache.spark.sql.classic.DataFrame
import org.apache.spark.sql.pipelines.graph.{DataflowGraph, PipelineUpdateContext, Table}

/** One attempt to refresh a materialized view, which keeps its rows until the new ones are in. */
private[pipelines] class ViewRefresh(
    update: PipelineUpdateContext,
    graph: DataflowGraph,
    table: Table) {

  private val write =
    new CancellableWrite(update.spark.sparkContext, s"The refresh of ${table.displayName}")

  /** Writes in the session of the rows. */
  def replaceRows(rows: DataFrame): Unit = {
    val session = rows.sparkSession
    session.withActive {
      TableFolder
        .of(update, session.sessionState.newHadoopConf(), table)
        .toScala
        .filter(_.entry.holdsPlainFiles) match {
        case Some(folder) => new FileTable(update, graph, table, folder).replaceRows(rows, write)
        case None =>
          new ConnectorTable(session, graph, table).replaceRows(rows, write)
          if (session ne update.spark) {
            update.spark.catalog.refreshTable(table.identifier.quotedString)
          }
      }
    }
  }

  /** Runs jobs that go before the write, and that end with it if it is cancelled. */
  def cancellable[T](jobs: Supplier[T]): T = write.call(jobs)

  def cancel(): Unit = write.cancel()
}
