package org.apache.spark.sql.connect.broadcast;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.serializer.JavaDeserializationStream;
import org.apache.spark.sql.connect.common.broadcast.BroadcastErrors;
import org.apache.spark.sql.connect.common.broadcast.ConnectBroadcastRef;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.BlockResult;
import org.apache.spark.storage.BroadcastBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.KeyLock;
import scala.Option;
import scala.collection.Iterator;
import scala.reflect.ClassTag$;

/**
 * Deserializes a JVM value once for each process and class loader. A session and its clone load the
 * user's classes apart, so they cannot share an instance.
 *
 * <p>The value is kept as one of the variable's blocks. So it counts as storage memory, can be
 * evicted, and goes when the variable is unpersisted or destroyed.
 */
final class JvmValueCache implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Object NULL_VALUE = new Object();
  private static final KeyLock<BroadcastBlockId> LOCKS = new KeyLock<>();
  private static final Map<ClassLoader, String> BLOCK_FIELDS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private record Memo(ClassLoader loader, SoftReference<Object> value) {}

  // A function may read the value for every row, which must not take a lock.
  private transient volatile Memo memo;

  Object get(SharedBroadcast variable, ClassLoader loader) {
    Memo known = memo;
    Object value = known != null && known.loader() == loader ? known.value().get() : null;
    if (value == null) {
      BroadcastBlockId block = variable.blockId(blockField(loader));
      value = LOCKS.withLock(block, () -> findOrLoad(variable, loader, block));
      memo = new Memo(loader, new SoftReference<>(value));
    }
    return value == NULL_VALUE ? null : value;
  }

  void clear() {
    memo = null;
  }

  private static String blockField(ClassLoader loader) {
    return BLOCK_FIELDS.computeIfAbsent(
        loader, unused -> "value" + UUID.randomUUID().toString().replace("-", ""));
  }

  private static Object findOrLoad(
      SharedBroadcast variable, ClassLoader loader, BroadcastBlockId block) {
    BlockManager blocks = SparkEnv.get().blockManager();
    Object value = find(blocks, block);
    if (value != null) {
      return value;
    }
    // These weak references let running tasks share a value that is too large to store.
    Map<Object, Object> inUse = SparkEnv.get().broadcastManager().cachedValues();
    value = inUse.get(block);
    if (value == null) {
      value = deserialize(variable, loader);
      inUse.put(block, value);
    }
    blocks.putSingle(block, value, StorageLevel.MEMORY_ONLY(), false, ClassTag$.MODULE$.AnyRef());
    return value;
  }

  private static Object find(BlockManager blocks, BroadcastBlockId block) {
    Option<BlockResult> stored = blocks.getLocalValues(block);
    Object value = null;
    if (stored.isDefined()) {
      // Reading to the end releases the block's lock.
      for (Iterator<Object> values = stored.get().data(); values.hasNext(); ) {
        value = values.next();
      }
    }
    return value;
  }

  private static Object deserialize(SharedBroadcast variable, ClassLoader loader) {
    try (InputStream in = variable.openValue()) {
      Object value =
          ConnectBroadcastRef.resolving(
              id -> nestedHandle(variable, id, loader),
              () ->
                  new JavaDeserializationStream(in, loader).readObject(ClassTag$.MODULE$.AnyRef()));
      return value == null ? NULL_VALUE : value;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Broadcast<?> nestedHandle(SharedBroadcast outer, long id, ClassLoader loader) {
    return outer.nested().stream()
        .filter(inner -> inner.id() == id)
        .findFirst()
        .map(inner -> new JvmHandle(inner, loader))
        .orElseThrow(() -> BroadcastErrors.notFound(id));
  }
}
