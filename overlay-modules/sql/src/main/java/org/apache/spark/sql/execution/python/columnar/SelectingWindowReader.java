package org.apache.spark.sql.execution.python.columnar;

import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.BufferedRowIterator;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Runs the generated code of some filters, projections and limits over each batch, and notes which
 * rows come through.
 *
 * <p>The code reads only the columns that its expressions name, and emits only the columns that it
 * computes. It returns as soon as it has emitted a row, which is therefore the row last given to
 * it. The other columns are handed on as the batch's own vectors, with a selection.
 */
final class SelectingWindowReader implements WindowReader {
  private final Iterator<ColumnarBatch> batches;
  private final int[] outputOrdinals;
  private final Chunk computed;
  private final BatchRows input = new BatchRows();
  private final BufferedRowIterator stage;
  private final int[] selected = new int[Chunk.MAX_ROWS];
  private boolean limitReached;

  /**
   * @param startStage starts the generated code on an input
   * @param outputOrdinals each output column's place among the batch's and the computed columns
   */
  SelectingWindowReader(
      Iterator<ColumnarBatch> batches,
      Function<Iterator<InternalRow>, BufferedRowIterator> startStage,
      StructType computedSchema,
      int[] outputOrdinals) {
    this.batches = batches;
    this.outputOrdinals = outputOrdinals;
    this.computed = new Chunk(computedSchema);
    this.stage = startStage.apply(input);
  }

  @Override
  public Window next() throws IOException {
    if (limitReached) {
      input.batch.closeIfFreeable();
      return null;
    }
    if (input.exhausted && !batches.hasNext()) {
      return null;
    }
    if (input.exhausted) {
      input.start(batches.next());
    }
    computed.clear();
    while (computed.rowCount() < selected.length && !computed.isFull()) {
      if (!stage.hasNext()) {
        // Only a limit stops the code before it has asked for a row past the last.
        limitReached = !input.exhausted;
        break;
      }
      selected[computed.rowCount()] = input.nextRow - 1;
      computed.append(stage.next());
    }
    return window(input.batch, computed.rowCount()).select(outputOrdinals);
  }

  private Window window(ColumnarBatch batch, int count) {
    int width = batch.numCols();
    ColumnVector[] vectors = new ColumnVector[width + computed.columns().length];
    Selection[] selections = new Selection[vectors.length];
    Selection survivors = Selection.of(selected, count);
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = i < width ? batch.column(i) : computed.columns()[i - width];
      selections[i] = i < width ? survivors : Selection.range(0, count);
    }
    return new Window(vectors, selections, count);
  }

  /** The rows of the current batch. It runs dry after each batch, and starts again. */
  private static final class BatchRows implements Iterator<InternalRow> {
    private ColumnarBatch batch;
    private int nextRow;
    private boolean exhausted = true;

    void start(ColumnarBatch next) {
      batch = next;
      nextRow = 0;
      exhausted = false;
    }

    @Override
    public boolean hasNext() {
      exhausted = nextRow == batch.numRows();
      return !exhausted;
    }

    @Override
    public InternalRow next() {
      if (nextRow == batch.numRows()) {
        throw new NoSuchElementException();
      }
      return batch.getRow(nextRow++);
    }
  }
}
