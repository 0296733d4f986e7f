package org.apache.spark.sql.connect.broadcast;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import org.apache.spark.sql.connect.common.broadcast.BroadcastErrors;
import org.apache.spark.sql.connect.common.broadcast.BroadcastProtocol;

/**
 * Writes an upload to its file as it arrives, and holds the client to the size and hash that it
 * declared. It owns the file until {@link #finish} returns it; on any failure, call {@link #abort}.
 */
final class ValueReceiver {
  private final String hash;
  private final ValueFile file;
  private final MessageDigest digest = BroadcastProtocol.newDigest();
  private final OutputStream out;
  private long received;

  ValueReceiver(String hash, long size, long maxSize) throws IOException {
    if (size > maxSize) {
      throw BroadcastErrors.valueTooLarge(size, maxSize);
    }
    this.hash = hash;
    this.file = ValueFile.allocate(size);
    this.out = new DigestOutputStream(file.write(), digest);
  }

  String hash() {
    return hash;
  }

  void append(ByteString data) throws IOException {
    received += data.size();
    if (received > file.size()) {
      throw wrongSize();
    }
    data.writeTo(out);
  }

  ValueFile finish() throws IOException {
    out.close();
    if (received != file.size()) {
      throw wrongSize();
    }
    if (!BroadcastProtocol.hashOf(digest).equals(hash)) {
      throw BroadcastErrors.invalidUpload("its SHA-256 is not the one in its name");
    }
    return file;
  }

  void abort() {
    try {
      out.close();
    } catch (IOException ignored) {
      // The bytes that could not be flushed are not wanted.
    }
    file.delete();
  }

  private RuntimeException wrongSize() {
    return BroadcastErrors.invalidUpload(
        file.size() + " bytes were declared, but " + received + " arrived");
  }
}
