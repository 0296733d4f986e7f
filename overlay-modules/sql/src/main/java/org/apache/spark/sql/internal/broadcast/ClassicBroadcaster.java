package org.apache.spark.sql.internal.broadcast;

import org.apache.spark.SparkUnsupportedOperationException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.BroadcastInfo;
import org.apache.spark.sql.SparkSession;

/** Hands a classic session's broadcasts to its {@code SparkContext}. */
public final class ClassicBroadcaster implements Broadcaster {

  @Override
  public boolean serves(SparkSession session) {
    return session instanceof org.apache.spark.sql.classic.SparkSession;
  }

  @Override
  public <T> Broadcast<T> broadcast(SparkSession session, T value) {
    // SparkContext makes this check on the class tag, which the session's method does not take.
    if (value instanceof RDD) {
      throw new IllegalArgumentException(
          "An RDD cannot be broadcast. Collect it, and broadcast the result.");
    }
    return JavaSparkContext.fromSparkContext(session.sparkContext()).broadcast(value);
  }

  @Override
  public BroadcastInfo[] list(SparkSession session) {
    throw new SparkUnsupportedOperationException(
        "UNSUPPORTED_CALL.WITHOUT_SUGGESTION",
        java.util.Map.of(
            "className", session.getClass().getName(), "methodName", "listBroadcasts"));
  }
}
