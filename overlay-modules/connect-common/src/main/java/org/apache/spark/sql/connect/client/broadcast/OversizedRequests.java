package org.apache.spark.sql.connect.client.broadcast;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;

/** Tells the author of a closure that is too large to send what to do about it. */
public final class OversizedRequests {
  private OversizedRequests() {}

  /** The error's text, with advice if a message passed gRPC's size limit. */
  public static String describe(StatusRuntimeException error) {
    boolean oversized =
        error.getStatus().getCode() == Status.Code.RESOURCE_EXHAUSTED
            && error.getMessage().contains("exceeds maximum size");
    return oversized
        ? error
            + ". If a function in the query captures a large value, send the value once with"
            + " spark.broadcast(value), and capture the handle instead."
        : error.toString();
  }
}
