package org.apache.spark.sql.pipelines.queryfunction

import java.util.{List => JList}

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.catalog.HiveTableRelation
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2
import org.apache.spark.sql.connector.catalog.{CatalogPlugin, Identifier}
import org.apache.spark.sql.execution.datasources.LogicalRelation
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation

private[queryfunction] object StoredTables {

  /** The name parts of each catalog table that an analysed plan scans. */
  def in(plan: LogicalPlan): JList[JList[String]] = {
    val names = plan.collectWithSubqueries {
      case r: LogicalRelation => r.catalogTable.map(_.identifier.nameParts)
      case r: HiveTableRelation => Some(r.tableMeta.identifier.nameParts)
      case r: StreamingRelation => r.dataSource.catalogTable.map(_.identifier.nameParts)
      case r: DataSourceV2Relation => nameParts(r.catalog, r.identifier)
      case r: StreamingRelationV2 => nameParts(r.catalog, r.identifier)
    }
    names.flatten.distinct.map(_.asJava).asJava
  }

  private def nameParts(
      catalog: Option[CatalogPlugin],
      identifier: Option[Identifier]): Option[Seq[String]] =
    for (c <- catalog; i <- identifier) yield c.name +: i.namespace.toSeq :+ i.name
}
