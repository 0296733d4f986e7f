package org.apache.spark.sql.execution.python.columnar;

/** How many rows to try to fit in the next {@link Chunk}, judging by the last. */
final class RowQuota {
  private int quota = Chunk.MAX_ROWS;

  int limit(int wanted) {
    return Math.min(wanted, quota);
  }

  void record(int tried, int fitted) {
    if (fitted < tried) {
      quota = fitted;
    } else if (tried == quota) {
      quota = Math.min(Chunk.MAX_ROWS, quota + quota / 4 + 1);
    }
  }
}
