package org.apache.spark.sql.execution.python.columnar;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;

/**
 * The pass-through columns of the rows that wait for their result, first in, first out.
 *
 * <p>Chunks in memory are charged to the task's execution memory, and all go to disk when the queue
 * or another consumer is refused more. So the chunks on disk are always the older ones. One thread
 * may add while another takes, and any may call {@link #spill}. {@link #close} must be called when
 * the task ends.
 */
final class ChunkQueue extends MemoryConsumer implements AutoCloseable {
  /** Where a backlog starts. Chunks of as many bytes are kept for reuse. */
  private static final long HIGH_WATER_BYTES = 16L << 20;

  /** Where it ends: the scan and the consumer are both quicker in long turns than in short ones. */
  private static final long LOW_WATER_BYTES = HIGH_WATER_BYTES / 4;

  private static final long PATIENCE_MILLIS = 10;

  private final StructType schema;
  private final TaskMetrics taskMetrics;
  private final SQLMetric spillSize;
  private final SparkEnv env = SparkEnv.get();
  private final Deque<SpillFile> onDisk = new ArrayDeque<>();
  private final Deque<Chunk> inMemory = new ArrayDeque<>();
  private final Deque<Chunk> spares = new ArrayDeque<>();
  private long spareBytes;
  private volatile long heldBytes;
  private long peakBytes;
  private boolean backlogged;
  private boolean takenLately;

  ChunkQueue(StructType schema, TaskContext context, SQLMetric spillSize) {
    super(context.taskMemoryManager(), MemoryMode.ON_HEAP);
    this.schema = schema;
    this.taskMetrics = context.taskMetrics();
    this.spillSize = spillSize;
  }

  /** An empty chunk, a recycled one if possible. */
  synchronized Chunk newChunk() {
    Chunk chunk = spares.pollLast();
    if (chunk == null) {
      return new Chunk(schema);
    }
    spareBytes -= chunk.footprint();
    chunk.clear();
    return chunk;
  }

  /** Gives back a chunk from {@link #take}, which nobody reads any more. */
  synchronized void recycle(Chunk chunk) {
    long bytes = chunk.footprint();
    if (spareBytes + bytes <= HIGH_WATER_BYTES) {
      spares.add(chunk);
      spareBytes += bytes;
    }
  }

  /** Takes the chunk over. The caller may go on reading it until it is taken and recycled. */
  void add(Chunk chunk) throws IOException {
    long bytes = chunk.footprint();
    // Outside this object's lock: the memory manager calls spill() while it holds its own.
    long granted = taskMemoryManager.acquireExecutionMemory(bytes, this);
    synchronized (this) {
      heldBytes += granted;
      peakBytes = Math.max(peakBytes, heldBytes);
      inMemory.add(chunk);
      if (granted < bytes) {
        spill(Long.MAX_VALUE, this);
      }
    }
  }

  /** The oldest chunk, which the caller then owns, or null if there is none. */
  synchronized Chunk take() throws IOException {
    takenLately = true;
    SpillFile file = onDisk.peek();
    if (file == null) {
      Chunk chunk = inMemory.poll();
      if (chunk != null) {
        release(chunk.footprint());
        if (heldBytes <= LOW_WATER_BYTES) {
          notifyAll();
        }
      }
      return chunk;
    }
    Chunk chunk = newChunk();
    file.readInto(chunk);
    if (file.isExhausted()) {
      taskMetrics.incDiskBytesSpilled(file.length());
      onDisk.remove().close();
    }
    return chunk;
  }

  /** Whether it is time to take chunks rather than add them. */
  synchronized boolean isBacklogged() {
    backlogged = !onDisk.isEmpty() || heldBytes > (backlogged ? LOW_WATER_BYTES : HIGH_WATER_BYTES);
    return backlogged;
  }

  /**
   * Lets another thread work off a backlog, but only while it keeps taking chunks: the worker may
   * need more input before it answers.
   */
  synchronized void yieldToConsumer() throws InterruptedException {
    while (takenLately && isBacklogged()) {
      takenLately = false;
      wait(PATIENCE_MILLIS);
    }
  }

  @Override
  public long getUsed() {
    return heldBytes;
  }

  @Override
  public synchronized long spill(long size, MemoryConsumer trigger) throws IOException {
    if (inMemory.isEmpty()) {
      return 0;
    }
    if (onDisk.isEmpty() || !onDisk.getLast().isWritable()) {
      onDisk.add(new SpillFile(env));
    }
    while (!inMemory.isEmpty()) {
      Chunk chunk = inMemory.remove();
      onDisk.getLast().write(chunk);
      spillSize.add(chunk.footprint());
      taskMetrics.incMemoryBytesSpilled(chunk.footprint());
    }
    long released = heldBytes;
    release(released);
    return released;
  }

  private synchronized void release(long bytes) {
    heldBytes -= bytes;
    taskMemoryManager.releaseExecutionMemory(bytes, this);
  }

  @Override
  public synchronized void close() {
    inMemory.clear();
    spares.clear();
    release(heldBytes);
    taskMetrics.incPeakExecutionMemory(peakBytes);
    peakBytes = 0;
    while (!onDisk.isEmpty()) {
      SpillFile file = onDisk.remove();
      taskMetrics.incDiskBytesSpilled(file.length());
      JavaUtils.closeQuietly(file);
    }
  }
}
