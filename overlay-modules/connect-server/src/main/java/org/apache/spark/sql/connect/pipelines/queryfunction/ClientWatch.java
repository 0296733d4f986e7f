package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.time.Duration;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;

/**
 * Tells an operation that waits for its client when to stop. Spark Connect takes minutes to abandon
 * the operations of a dead client, in case it comes back for results; these have none to keep.
 */
final class ClientWatch {
  /** Long enough for a client to attach again after its stream has ended or broken. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private final ExecuteHolder operation;
  private final String graphId;
  private long lastSeenNanos = System.nanoTime();

  ClientWatch(ExecuteHolder operation, String graphId) {
    this.operation = operation;
    this.graphId = graphId;
  }

  /** Throws if the operation was interrupted, its client is gone or its graph was dropped. */
  void check() throws InterruptedException {
    if (operation.hasConnectedClient()) {
      lastSeenNanos = System.nanoTime();
    } else if (System.nanoTime() - lastSeenNanos > GRACE.toNanos()) {
      operation.sessionHolder().dataflowGraphRegistry().dropDataflowGraph(graphId);
      // This interrupts the operation's thread, which is the current one.
      SparkConnectService$.MODULE$.executionManager().removeExecuteHolder(operation.key(), true);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("Stopped waiting for the query functions of " + graphId);
    }
    ClientGraph.of(operation.sessionHolder(), graphId);
  }
}
