package org.apache.spark.sql.execution.python

import org.apache.spark.sql.IntegratedUDFTestUtils.TestGroupedAggPandasUDF
import org.apache.spark.sql.Row
import org.apache.spark.sql.functions.sum
import org.apache.spark.sql.test.SharedSparkSession

class PythonAggregateMergeSuite extends SharedSparkSession {
  private val size = TestGroupedAggPandasUDF("size")

  test("a union of Python aggregates without groups") {
    val (few, many) = (spark.range(2), spark.range(5))
    checkAnswer(few.agg(size(few("id"))).union(many.agg(size(many("id")))), Seq(Row(2), Row(5)))
  }

  test("a Python aggregate beside a built-in one of the same rows") {
    val rows = spark.range(5)
    checkAnswer(rows.agg(size(rows("id"))).crossJoin(rows.agg(sum("id"))), Row(5, 10L))
  }
}
