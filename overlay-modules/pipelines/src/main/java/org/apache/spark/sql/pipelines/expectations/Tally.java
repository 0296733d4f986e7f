package org.apache.spark.sql.pipelines.expectations;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.streaming.runtime.MicroBatchExecution;
import org.apache.spark.util.AccumulatorV2;

/**
 * The counters of one check, by the partition that they count.
 *
 * <p>A sum would be wrong, since Spark computes a partition again to sample it for a sort, to
 * replace lost shuffle files, and for each use of a view. So a partition's later counters replace
 * its earlier ones, and of the operators that computed the same rows, one counts.
 */
public final class Tally extends AccumulatorV2<Map<Tally.Part, long[]>, Map<Tally.Part, long[]>> {
  private static final long serialVersionUID = 1L;

  static final int ROWS = 0;
  static final int DROPPED = 1;
  static final int FIRST_RULE = 2;

  /** A query that is no stream has the same rows in each batch of a stream that joins it. */
  private static final long NO_BATCH = -1;

  private final int width;
  private final Map<Part, long[]> parts = new ConcurrentHashMap<>();

  /** One physical operator's pass over the rows of a batch. */
  record Pass(long batch, int operator) implements Serializable {}

  public record Part(Pass pass, int partition) implements Serializable {}

  Tally(int rules) {
    this.width = FIRST_RULE + rules;
  }

  /** The counters that the running task is to raise. They reach the driver if it succeeds. */
  public long[] countersOf(int operator, boolean streaming, int partition) {
    long batch =
        streaming
            ? Long.parseLong(TaskContext.get().getLocalProperty(MicroBatchExecution.BATCH_ID_KEY()))
            : NO_BATCH;
    long[] counters = new long[width];
    parts.put(new Part(new Pass(batch, operator), partition), counters);
    return counters;
  }

  /** The sums over all rows, or those of a stream's batches up to this one. */
  long[] totals(long lastBatch) {
    Map<Pass, long[]> passes = new HashMap<>();
    parts.forEach((part, counters) -> passes.merge(part.pass(), counters, Tally::sum));
    Map<Long, long[]> batches = new HashMap<>();
    passes.forEach((pass, counters) -> batches.merge(pass.batch(), counters, Tally::longer));
    batches.keySet().removeIf(batch -> batch > lastBatch);
    return batches.values().stream().reduce(new long[width], Tally::sum);
  }

  static long[] sum(long[] some, long[] more) {
    long[] sum = some.clone();
    for (int i = 0; i < sum.length; i++) {
      sum[i] += more[i];
    }
    return sum;
  }

  /** A pass ends early under a limit, or if adaptive execution cancels its stage. */
  static long[] longer(long[] one, long[] other) {
    return one[ROWS] >= other[ROWS] ? one : other;
  }

  @Override
  public boolean excludeFromHeartbeat() {
    return true;
  }

  @Override
  public boolean isZero() {
    return parts.isEmpty();
  }

  @Override
  public Tally copyAndReset() {
    return new Tally(width - FIRST_RULE);
  }

  @Override
  public Tally copy() {
    Tally copy = copyAndReset();
    copy.add(parts);
    return copy;
  }

  @Override
  public void reset() {
    parts.clear();
  }

  @Override
  public void add(Map<Part, long[]> counted) {
    parts.putAll(counted);
  }

  @Override
  public void merge(AccumulatorV2<Map<Part, long[]>, Map<Part, long[]>> other) {
    add(other.value());
  }

  @Override
  public Map<Part, long[]> value() {
    return parts;
  }
}
