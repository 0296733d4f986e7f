package org.apache.spark.sql.connect.broadcast;

import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;

/**
 * A serialized value in Spark's local folders, encrypted if {@code spark.io.encryption.enabled} is
 * set. That is the form in which {@code PythonBroadcast} expects its file.
 */
final class ValueFile {
  private final Path path;
  private final long size;

  private ValueFile(Path path, long size) {
    this.path = path;
    this.size = size;
  }

  Path path() {
    return path;
  }

  /** The bytes of the value, before encryption. */
  long size() {
    return size;
  }

  static ValueFile allocate(long size) {
    File file = SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2();
    return new ValueFile(file.toPath(), size);
  }

  static InputStream read(Path path) throws IOException {
    InputStream stored = Files.newInputStream(path);
    return new BufferedInputStream(SparkEnv.get().serializerManager().wrapForEncryption(stored));
  }

  OutputStream write() throws IOException {
    return SparkEnv.get().serializerManager().wrapForEncryption(Files.newOutputStream(path));
  }

  void delete() {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
