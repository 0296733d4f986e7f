package org.apache.spark.sql.execution.python.columnar;

import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Steps through a reader's rows, offering as many at a time as are likely to fit a {@link Chunk}.
 */
final class WindowCursor {
  private final WindowReader windows;
  private Window window = Window.of(new ColumnVector[0], 0);
  private int position;
  private int quota = Chunk.MAX_ROWS;

  WindowCursor(WindowReader windows) {
    this.windows = windows;
  }

  /** May read the next window, which ends the life of the rows offered before. */
  boolean hasRows() {
    while (window != null && position == window.rowCount()) {
      window = windows.next();
      position = 0;
    }
    return window != null;
  }

  /** From one to {@code maxRows} of the next rows, once {@link #hasRows} has said yes. */
  Window offer(int maxRows) {
    return window.slice(position, Math.min(Math.min(maxRows, quota), window.rowCount() - position));
  }

  /** Moves past the first rows of the last offer, which are those that fitted. */
  void accept(Window offer, int fitted) {
    position += fitted;
    if (fitted < offer.rowCount()) {
      quota = fitted;
    } else if (fitted == quota) {
      quota = Math.min(Chunk.MAX_ROWS, quota + quota / 4 + 1);
    }
  }
}
