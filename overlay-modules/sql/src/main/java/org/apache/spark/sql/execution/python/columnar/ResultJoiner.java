package org.apache.spark.sql.execution.python.columnar;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Appends the worker's columns to the pass-through columns, matching rows by position: an iterator
 * UDF may return them in batches of any size.
 *
 * <p>A batch is valid until the next call of {@link #next}. It holds copies on the heap, so no
 * consumer can read Arrow memory that has been freed, and closing it does nothing.
 */
final class ResultJoiner implements Iterator<ColumnarBatch> {
  private final Iterator<ColumnarBatch> resultBatches;
  private final ChunkQueue queue;
  private final Chunk results;
  private final Chunk remainder;
  private final RowQuota quota = new RowQuota();

  private Window received = Window.of(new ColumnVector[0], 0);
  private int receivedPosition;
  private Chunk waiting;
  private int waitingPosition;

  ResultJoiner(
      Iterator<ColumnarBatch> resultBatches,
      StructType resultSchema,
      ChunkQueue queue,
      StructType keptSchema) {
    this.resultBatches = resultBatches;
    this.queue = queue;
    this.results = new Chunk(resultSchema);
    this.remainder = new Chunk(keptSchema);
  }

  @Override
  public boolean hasNext() {
    while (receivedPosition == received.rowCount()) {
      if (!resultBatches.hasNext()) {
        // Under a coalesce, the task goes on to other partitions, each with a queue of its own.
        queue.close();
        return false;
      }
      received = Window.of(resultBatches.next());
      receivedPosition = 0;
    }
    return true;
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (waiting == null || waitingPosition == waiting.rowCount()) {
      takeChunk();
    }
    int tried =
        quota.limit(
            Math.min(received.rowCount() - receivedPosition, waiting.rowCount() - waitingPosition));
    int count = results.fill(received, receivedPosition, tried);
    Chunk kept = waiting;
    if (waitingPosition > 0) {
      Window rows = Window.of(waiting.columns(), waiting.rowCount());
      count = remainder.fill(rows, waitingPosition, count);
      kept = remainder;
    }
    quota.record(tried, count);
    receivedPosition += count;
    waitingPosition += count;
    return new ColumnarBatch(
        InputSplitter.columnsOf(kept, results).toArray(ColumnVector[]::new), count);
  }

  private void takeChunk() {
    if (waiting != null) {
      queue.recycle(waiting);
    }
    try {
      waiting = queue.take();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read back the rows spilled for a Python UDF", e);
    }
    if (waiting == null) {
      throw new IllegalStateException("The Python worker returned more rows than it was sent");
    }
    waitingPosition = 0;
  }
}
