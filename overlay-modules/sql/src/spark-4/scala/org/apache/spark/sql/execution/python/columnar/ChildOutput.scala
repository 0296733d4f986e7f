package org.apache.spark.sql.execution.python.columnar

/** The task's own thread reads the child, so nothing is freed under it. */
private[columnar] object ChildOutput {
  def rows[T](in: Iterator[T]): Iterator[T] = in

  def batches[T](in: Iterator[T]): Iterator[T] = in
}
