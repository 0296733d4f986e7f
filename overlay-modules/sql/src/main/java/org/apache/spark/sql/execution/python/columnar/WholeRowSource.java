package org.apache.spark.sql.execution.python.columnar;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Gives each input row as a single argument, a struct, which is how a map function takes it. */
final class WholeRowSource implements ArgumentSource {
  private final WindowReader windows;
  private final Chunk rows;
  private final List<BufferedColumn> struct;
  private final RowQuota quota = new RowQuota();
  private Window window = Window.of(new ColumnVector[0], 0);
  private int position;

  WholeRowSource(WindowReader windows, StructType schema) {
    this.windows = windows;
    this.rows = new Chunk(schema);
    this.struct = List.of(new StructColumn(schema, rows));
  }

  @Override
  public Arguments read(int maxRows) throws IOException {
    while (window != null && position == window.rowCount()) {
      window = windows.next();
      position = 0;
    }
    if (window == null) {
      return null;
    }
    int available = Math.min(window.rowCount() - position, Chunk.MAX_ROWS);
    int tried = quota.limit(Math.min(maxRows, available));
    int count = rows.fill(window, position, tried);
    quota.record(tried, count);
    position += count;
    return new Arguments(struct, count);
  }
}
