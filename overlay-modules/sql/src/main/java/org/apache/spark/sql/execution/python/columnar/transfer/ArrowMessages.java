package org.apache.spark.sql.execution.python.columnar.transfer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Serializes a batch as a task's result holds it. Each method closes the batch. */
final class ArrowMessages {
  private interface Content {
    void writeTo(WriteChannel channel) throws IOException;
  }

  /** A batch's header and the end of its stream. */
  private static final int FRAMING_OF_A_BATCH = 128;

  /** A field's node, and the places and padding of its three buffers at most. */
  private static final int FRAMING_OF_A_FIELD = 96;

  private ArrowMessages() {}

  /** The most that a stream of one batch holds beside its values. */
  static long framing(Schema schema) throws IOException {
    return bytesOf(channel -> MessageSerializer.serialize(channel, schema)).length
        + FRAMING_OF_A_BATCH
        + FRAMING_OF_A_FIELD * count(schema.getFields());
  }

  private static long count(List<Field> fields) {
    return fields.stream().mapToLong(field -> 1 + count(field.getChildren())).sum();
  }

  /** One message, for a stream that the driver begins and ends. */
  static byte[] message(ArrowRecordBatch batch) throws IOException {
    try (batch) {
      return bytesOf(channel -> MessageSerializer.serialize(channel, batch));
    }
  }

  /** A whole stream. */
  static byte[] stream(Schema schema, ArrowRecordBatch batch) throws IOException {
    try (batch) {
      return bytesOf(
          channel -> {
            MessageSerializer.serialize(channel, schema);
            MessageSerializer.serialize(channel, batch);
            ArrowStreamWriter.writeEndOfStream(channel, IpcOption.DEFAULT);
          });
    }
  }

  /** The first pass only counts, so that the values are copied once. */
  private static byte[] bytesOf(Content content) throws IOException {
    WriteChannel counter = channel(source -> source.position(source.limit()));
    content.writeTo(counter);
    ByteBuffer target = ByteBuffer.allocate(Math.toIntExact(counter.getCurrentPosition()));
    content.writeTo(channel(target::put));
    return target.array();
  }

  private static WriteChannel channel(Consumer<ByteBuffer> drain) {
    return new WriteChannel(
        new WritableByteChannel() {
          @Override
          public int write(ByteBuffer source) {
            int length = source.remaining();
            drain.accept(source);
            return length;
          }

          @Override
          public boolean isOpen() {
            return true;
          }

          @Override
          public void close() {}
        });
  }
}
