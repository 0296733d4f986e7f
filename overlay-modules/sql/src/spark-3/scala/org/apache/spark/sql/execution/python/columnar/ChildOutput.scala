package org.apache.spark.sql.execution.python.columnar

import org.apache.spark.{ContextAwareIterator, TaskContext}
import org.apache.spark.util.TaskCompletionListener

/** The runner's thread reads the child, whose off-heap memory is freed when the task ends. */
private[columnar] object ChildOutput {
  def rows[T](in: Iterator[T]): Iterator[T] = new ContextAwareIterator(TaskContext.get(), in)

  /**
   * A child may add its listener with any batch, and the newest listener runs first. So one that
   * stops the reader is added after each batch, before that batch is read.
   */
  def batches[T](in: Iterator[T]): Iterator[T] = {
    val task = TaskContext.get()
    val taskThread = Thread.currentThread()
    lazy val stopReader: TaskCompletionListener = {
      val reader = Thread.currentThread()
      _ =>
        if ((reader ne taskThread) && (reader ne Thread.currentThread())) {
          reader.interrupt()
          reader.join()
        }
    }
    rows(in).takeWhile { _ =>
      task.addTaskCompletionListener(stopReader)
      !task.isCompleted()
    }
  }
}
