package org.apache.spark.sql.execution.python.columnar.transfer

import scala.reflect.ClassTag
import scala.util.Try

import org.apache.arrow.vector.ipc.message.ArrowRecordBatch
import org.apache.arrow.vector.types.pojo.Schema

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.execution.python.columnar.runner.ArrowFeed
import org.apache.spark.sql.execution.vectorized.input.Batches
import org.apache.spark.sql.types.StructType

/** Encodes a query's result as Arrow. Each method gives None if Spark's writer is to do that. */
private[sql] object ArrowResult {

  /** The batches of `ArrowConverters.toBatchIterator`. */
  def batches(query: QueryExecution): Option[RDD[Array[Byte]]] =
    encode(query, None)((_, batch) => ArrowMessages.message(batch))

  /** A stream and a number of rows for each batch. It ends with the row that reaches the limit. */
  def streams(query: QueryExecution, maxBytes: Long): Option[RDD[(Array[Byte], Long)]] =
    encode(query, Some(maxBytes).filter(_ > 0)) { (schema, batch) =>
      (ArrowMessages.stream(schema, batch), batch.getLength.toLong)
    }

  private def encode[T: ClassTag](query: QueryExecution, streamLimit: Option[Long])(
      serialize: (Schema, ArrowRecordBatch) => T): Option[RDD[T]] = {
    val result = new Result(query)
    val (schema, maxRecords) = (result.schema, result.conf.arrowMaxRecordsPerBatch)
    val toArrow = StockResults.toArrowSchema(result.conf)
    val reason = result
      .whyNoColumns(kind => Try(toArrow(new StructType().add("value", kind))).isSuccess)
      .orElse(Some("it is to be compressed").filter(_ => StockResults.compresses(result.conf)))
    Result.unless(reason) {
      PlanColumns.map(query.executedPlan) { source =>
        val arrowSchema = toArrow(schema)
        val room = streamLimit.fold(Long.MaxValue) { maxBytes =>
          math.max(1L, maxBytes - ArrowMessages.framing(arrowSchema))
        }
        val feed = new ArrowFeed(source, arrowSchema, maxRecords, room)
        TaskContext.get().addTaskCompletionListener[Unit](_ => feed.close())
        Batches.asScala(feed).map(serialize(arrowSchema, _))
      }
    }
  }
}
