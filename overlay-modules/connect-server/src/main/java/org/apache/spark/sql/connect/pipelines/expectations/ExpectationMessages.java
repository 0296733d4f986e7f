package org.apache.spark.sql.connect.pipelines.expectations;

import org.apache.spark.connect.proto.PipelineEvent;
import org.apache.spark.connect.proto.PipelineExpectation;
import org.apache.spark.connect.proto.PipelineFlowCounts;
import org.apache.spark.sql.pipelines.expectations.Counts;
import org.apache.spark.sql.pipelines.expectations.Expectation.Action;
import org.apache.spark.sql.pipelines.logging.EventDetails;
import org.apache.spark.sql.pipelines.logging.FlowCounts;

/** Expectations and their counts in the protocol. */
public final class ExpectationMessages {
  private ExpectationMessages() {}

  /** Adds the event's counts to its message, if it has any. */
  public static void addCounts(EventDetails details, PipelineEvent.Builder event) {
    if (!(details instanceof FlowCounts counted)) {
      return;
    }
    Counts counts = counted.counts();
    PipelineFlowCounts.Builder message =
        event
            .getFlowCountsBuilder()
            .setFlowName(counts.flowName())
            .setRowsWritten(counts.rowsWritten())
            .setRowsDropped(counts.rowsDropped());
    counts.viewName().ifPresent(message::setViewName);
    for (Counts.Failures failures : counts.failures()) {
      message
          .addExpectationsBuilder()
          .setName(failures.rule().name())
          .setAction(messageOf(failures.rule().action()))
          .setRowsFailed(failures.rows());
    }
  }

  static Action actionOf(PipelineExpectation rule) {
    return switch (rule.getAction()) {
      case ACTION_KEEP -> Action.KEEP;
      case ACTION_DROP -> Action.DROP;
      case ACTION_FAIL -> Action.FAIL;
      default ->
          throw new IllegalArgumentException(
              "The expectation '" + rule.getName() + "' has no action that this server knows.");
    };
  }

  private static PipelineExpectation.Action messageOf(Action action) {
    return switch (action) {
      case KEEP -> PipelineExpectation.Action.ACTION_KEEP;
      case DROP -> PipelineExpectation.Action.ACTION_DROP;
      case FAIL -> PipelineExpectation.Action.ACTION_FAIL;
    };
  }
}
