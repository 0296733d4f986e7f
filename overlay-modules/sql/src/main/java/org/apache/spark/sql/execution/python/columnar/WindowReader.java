package org.apache.spark.sql.execution.python.columnar;

import java.util.Iterator;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Hands out the rows of a columnar child, without copying them. */
interface WindowReader {
  /** More rows, perhaps none, valid until the next call. Null at the end. */
  Window next();

  /** Each batch whole. */
  static WindowReader of(Iterator<ColumnarBatch> batches) {
    return () -> batches.hasNext() ? Window.of(batches.next()) : null;
  }
}
