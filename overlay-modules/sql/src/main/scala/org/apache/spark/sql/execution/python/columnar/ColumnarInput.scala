package org.apache.spark.sql.execution.python.columnar

import scala.reflect.ClassTag

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.{SparkPlan, WholeStageCodegenExec}

private[columnar] object ColumnarInput {

  /** Applies a function to each partition's vectors. None if the child can give only rows. */
  def map[T: ClassTag](child: SparkPlan)(consume: WindowReader => Iterator[T]): Option[RDD[T]] =
    child match {
      case _ if child.supportsColumnar =>
        Some(child.executeColumnar().mapPartitionsInternal { in =>
          consume(WindowReader.of(Batches.asJava(Batches.releasing(ChildOutput.batches(in)))))
        })
      case stage: WholeStageCodegenExec =>
        for {
          cursor <- SelectionStage.cursorOf(stage)
          selection <- SelectionStage.compile(stage, cursor)
        } yield cursor.child.executeColumnar().mapPartitionsWithIndexInternal { (index, in) =>
          consume(selection.read(index, Batches.releasing(ChildOutput.batches(in))))
        }
      case _ => None
    }
}
