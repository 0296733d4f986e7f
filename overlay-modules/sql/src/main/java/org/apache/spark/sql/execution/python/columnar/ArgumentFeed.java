package org.apache.spark.sql.execution.python.columnar;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.util.ArrowUtils;

/** Writes a task's arguments into the Arrow stream that a runner has begun. */
final class ArgumentFeed implements AutoCloseable {
  private final BufferAllocator allocator =
      ArrowUtils.rootAllocator().newChildAllocator("arguments of a Python UDF", 0, Long.MAX_VALUE);
  private final SQLMetric bytesSent;
  private final SQLMetric batchesSent;
  private ArgumentSource source;
  private ArgumentBatcher batcher;

  ArgumentFeed(ArgumentSource source, SQLMetric bytesSent, SQLMetric batchesSent) {
    this.source = source;
    this.bytesSent = bytesSent;
    this.batchesSent = batchesSent;
  }

  /** Must come before the first write. A limit of no records means none. */
  void open(Schema schema, int maxRecords, long maxBytes) {
    int records = maxRecords > 0 ? maxRecords : Integer.MAX_VALUE;
    batcher = new ArgumentBatcher(source, schema, allocator, records, maxBytes);
  }

  /** Writes one batch, or returns false at the end of the input. */
  boolean writeNext(DataOutputStream out) throws IOException {
    return writeNext(out, UnaryOperator.identity());
  }

  /** The same, with a function that takes each batch over and gives the one to send. */
  boolean writeNext(DataOutputStream out, UnaryOperator<ArrowRecordBatch> compress)
      throws IOException {
    ArrowRecordBatch batch = batcher.next();
    if (batch == null) {
      close();
      return false;
    }
    try (ArrowRecordBatch message = compress.apply(batch)) {
      WriteChannel channel = new WriteChannel(Channels.newChannel(out));
      MessageSerializer.serialize(channel, message);
      bytesSent.add(channel.getCurrentPosition());
    }
    batchesSent.add(1);
    return true;
  }

  boolean isBacklogged() {
    ArgumentSource open = source;
    return open != null && open.isBacklogged();
  }

  void yieldToConsumer() throws InterruptedException {
    ArgumentSource open = source;
    if (open != null) {
      open.yieldToConsumer();
    }
  }

  /** Lets go of the input too: a task that reads many partitions keeps a feed for each. */
  @Override
  public void close() {
    source = null;
    if (batcher != null) {
      batcher.close();
    }
    allocator.close();
  }
}
