package org.apache.spark.sql.execution.python.columnar.transfer

import org.apache.spark.sql.QueryTest
import org.apache.spark.sql.execution.FilterExec
import org.apache.spark.sql.execution.arrow.ArrowConverters
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.test.SharedSparkSession
import org.apache.spark.sql.util.ArrowUtils

class ArrowResultSuite extends QueryTest with SharedSparkSession {
  test("batches have the rows of Spark's own, and the plan's metrics count them") {
    withTempPath { folder =>
      spark.range(0, 100, 1, 2).selectExpr("id", "string(id) AS word").write.parquet(folder.getPath)
      val filtered = spark.read.parquet(folder.getPath).where("id % 3 = 0")
      withSQLConf(SQLConf.ARROW_EXECUTION_MAX_RECORDS_PER_BATCH.key -> "7") {
        val before = ArrowUtils.rootAllocator.getAllocatedMemory
        for (query <- Seq(filtered, filtered.sortWithinPartitions("word"))) {
          def rowsOf(batches: Array[Array[Byte]]) = batches.toList.map { batch =>
            ArrowConverters
              .fromBatchIterator(Iterator(batch), query.schema, "UTC", true, false, null)
              .map(row => (row.getLong(0), row.getUTF8String(1).toString))
              .toList
          }
          val batches = ArrowResult.batches(query.queryExecution).get.collect()
          assert(ArrowUtils.rootAllocator.getAllocatedMemory <= before)
          val filter = query.queryExecution.executedPlan.find(_.isInstanceOf[FilterExec]).get
          assert(filter.longMetric("numOutputRows").value === 34)
          assert(rowsOf(batches) === rowsOf(query.toArrowBatchRdd.collect()))
        }
      }
    }
  }

  test("a stream ends with the row that reaches the limit") {
    val query = sql("SELECT repeat('x', 1000 + id) FROM range(0, 10, 1, 1)").queryExecution
    assert(ArrowResult.streams(query, 2500).get.map(_._2).collect() === Array(3, 3, 3, 1))
  }

  test("the limit counts a stream's schema and headers") {
    for (columns <- Seq("id", "id, array(id) AS list, named_struct('word', string(id)) AS pair")) {
      val query = sql(s"SELECT $columns FROM range(0, 3000, 1, 1)").queryExecution
      val sizes = ArrowResult.streams(query, 7168).get.map(_._1.length).collect()
      assert(sizes.length > 2 && sizes.max <= 7168 && sizes.max > 6000)
    }
  }
}
