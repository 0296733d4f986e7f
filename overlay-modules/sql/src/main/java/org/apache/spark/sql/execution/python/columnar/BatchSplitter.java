package org.apache.spark.sql.execution.python.columnar;

import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Splits the output of a child that produces vectors. A chunk never spans two of its batches. */
final class BatchSplitter extends InputSplitter {
  private final WindowReader windows;
  private final RowQuota quota = new RowQuota();
  private Window window = Window.of(new ColumnVector[0], 0);
  private int position;

  /** {@code compute} is given rows of the kept columns followed by the borrowed ones. */
  BatchSplitter(
      WindowReader windows, Routes routes, UnaryOperator<InternalRow> compute, ChunkQueue queue) {
    super(routes, compute, queue);
    this.windows = windows;
  }

  @Override
  boolean hasInput() throws IOException {
    while (window != null && position == window.rowCount()) {
      window = windows.next();
      position = 0;
    }
    return window != null;
  }

  @Override
  void fill(Chunk kept, int maxRows) {
    int tried = quota.limit(Math.min(maxRows, window.rowCount() - position));
    int count = kept.fill(window.select(routes.kept), position, tried);
    count = borrowed.fill(window.select(routes.borrowed), position, count);
    if (computed.columns().length > 0) {
      ColumnVector[] columns = columnsOf(kept, borrowed).toArray(ColumnVector[]::new);
      ColumnarBatch inputs = new ColumnarBatch(columns, count);
      while (computed.rowCount() < count && !computed.isFull()) {
        computed.append(compute.apply(inputs.getRow(computed.rowCount())));
      }
      count = computed.rowCount();
    }
    kept.truncate(count);
    quota.record(tried, count);
    position += count;
  }
}
