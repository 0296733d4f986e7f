package org.apache.spark.sql.pipelines.expectations;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.pipelines.graph.PipelineUpdateContext;
import org.apache.spark.sql.pipelines.graph.ResolvedFlow;
import org.apache.spark.sql.pipelines.logging.ConstructPipelineEvent;
import org.apache.spark.sql.pipelines.logging.EventLevel;
import org.apache.spark.sql.pipelines.logging.FlowCounts;
import org.apache.spark.sql.pipelines.logging.PipelineEventOrigin;
import org.apache.spark.sql.pipelines.storage.ViewRefresh;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import scala.Option;

/** Sees a flow's write to its end, and reports the counts of its checks as events of the run. */
public final class CountedWrites {
  private static final long EVERY_BATCH = Long.MAX_VALUE;

  /** For each run, the totals of the batches that its streams committed before they failed. */
  private static final Map<PipelineUpdateContext, Map<Key, long[]>> COMMITTED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private record Key(String writingFlow, String checkedFlow) {}

  private CountedWrites() {}

  public static void runBatch(
      PipelineUpdateContext update, ResolvedFlow flow, Dataset<Row> query, ViewRefresh refresh)
      throws Exception {
    Runnable write =
        () -> refresh.replaceRows(refresh.cancellable(() -> WholeViews.checkAheadOf(query)));
    callNamingViolation(Executors.callable(write));
    for (Check check : CheckExpectations.allIn(query.logicalPlan())) {
      report(update, flow, check, check.tally().totals(EVERY_BATCH));
    }
  }

  public static void awaitStream(
      PipelineUpdateContext update, ResolvedFlow flow, StreamingQuery stream) throws Exception {
    LogicalPlan query = ((StreamingQueryWrapper) stream).streamingQuery().analyzedPlan();
    try {
      callNamingViolation(
          () -> {
            stream.awaitTermination();
            return null;
          });
    } catch (Exception failure) {
      StreamingQueryProgress committed = stream.lastProgress();
      if (committed != null) {
        reportStream(update, flow, query, committed.batchId());
      }
      throw failure;
    }
    reportStream(update, flow, query, EVERY_BATCH);
  }

  /** Spark wraps a task's error in those of the write, the job and the stream. */
  private static void callNamingViolation(Callable<?> write) throws Exception {
    try {
      write.call();
    } catch (Exception failure) {
      ExceptionUtils.rethrow(ExpectationErrors.violationIn(failure).getOrElse(() -> failure));
    }
  }

  private static void reportStream(
      PipelineUpdateContext update, ResolvedFlow flow, LogicalPlan query, long lastBatch) {
    Map<Key, long[]> ofRun = COMMITTED.computeIfAbsent(update, run -> new ConcurrentHashMap<>());
    for (Check check : CheckExpectations.allIn(query)) {
      long[] totals =
          ofRun.merge(
              new Key(flow.displayName(), check.flowName()),
              check.tally().totals(lastBatch),
              check.streaming() ? Tally::sum : Tally::longer);
      report(update, flow, check, totals);
    }
  }

  private static void report(
      PipelineUpdateContext update, ResolvedFlow flow, Check check, long[] totals) {
    Counts counts = Counts.of(flow.displayName(), check, totals);
    update
        .eventCallback()
        .apply(
            ConstructPipelineEvent.apply(
                new PipelineEventOrigin(
                    Option.empty(), Option.apply(flow.displayName()), Option.apply(flow.origin())),
                EventLevel.INFO$.MODULE$,
                counts.message(),
                new FlowCounts(counts),
                Option.empty(),
                Option.empty()));
  }
}
