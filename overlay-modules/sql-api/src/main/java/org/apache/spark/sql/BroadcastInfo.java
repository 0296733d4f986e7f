package org.apache.spark.sql;

/** A live broadcast variable of a session, as {@code SparkSession.listBroadcasts} reports it. */
public final class BroadcastInfo {
  private final long id;
  private final long size;

  public BroadcastInfo(long id, long size) {
    this.id = id;
    this.size = size;
  }

  /** The {@code id} of the variable's handle. */
  public long id() {
    return id;
  }

  /** The size of the serialized value, in bytes. */
  public long size() {
    return size;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof BroadcastInfo that && id == that.id && size == that.size;
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(id) + Long.hashCode(size);
  }

  @Override
  public String toString() {
    return "BroadcastInfo(id=" + id + ", size=" + size + ")";
  }
}
