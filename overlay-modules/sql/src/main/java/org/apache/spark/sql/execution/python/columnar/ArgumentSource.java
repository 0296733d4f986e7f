package org.apache.spark.sql.execution.python.columnar;

import java.io.IOException;
import java.util.List;

/** The values to send to Python, a few rows at a time. */
interface ArgumentSource {
  /** The first {@code rowCount} rows of each column, valid until the next read. */
  final class Arguments {
    final List<BufferedColumn> columns;
    final int rowCount;

    Arguments(List<BufferedColumn> columns, int rowCount) {
      this.columns = columns;
      this.rowCount = rowCount;
    }
  }

  /** Reads from one to {@code maxRows} rows, or returns null if there are no more. */
  Arguments read(int maxRows) throws IOException;

  /** Whether so many rows wait for their results that those should be read before more is sent. */
  default boolean isBacklogged() {
    return false;
  }

  /** For a runner that writes on a thread of its own: pauses while a backlog is being read. */
  default void yieldToConsumer() throws InterruptedException {}
}
