package org.apache.spark.sql.connect.broadcast;

import static org.apache.spark.connect.proto.BroadcastValueType.BROADCAST_VALUE_TYPE_JVM;
import static org.apache.spark.connect.proto.BroadcastValueType.BROADCAST_VALUE_TYPE_PYTHON;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.api.python.PythonBroadcast;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.connect.proto.BroadcastValueType;
import org.apache.spark.sql.connect.common.broadcast.BroadcastErrors;
import org.apache.spark.sql.connect.common.broadcast.ConnectBroadcastRef;
import org.apache.spark.util.Utils;

/**
 * The broadcast variables of one session, and its uploads that have not become one yet. Ids and
 * hashes from a request are looked up here and nowhere else. Thread-safe; slow work is done outside
 * the lock.
 *
 * <p>A destroyed variable stays here, without its value, for requests that only analyze a plan:
 * Spark plans a DataFrame again to unpersist it, and must arrive at an equal plan. A task that gets
 * such a variable fails.
 */
public final class BroadcastRegistry {
  private record Upload(String hash, ValueFile file) {}

  // Equal values share a hash, but each upload belongs to one variable.
  private final List<Upload> uploads = new ArrayList<>();
  private final Map<Long, SharedBroadcast> variables = new LinkedHashMap<>();
  private boolean closed;

  /**
   * What a Python function with these ids needs, each variable after those that its value holds.
   *
   * @param analysisOnly whether the request runs nothing, and so may name destroyed variables
   */
  public List<Broadcast<PythonBroadcast>> pythonVariables(List<Long> ids, boolean analysisOnly) {
    Set<SharedBroadcast> needed = new LinkedHashSet<>();
    ids.forEach(id -> addWithNested(get(id, BROADCAST_VALUE_TYPE_PYTHON, analysisOnly), needed));
    if (!analysisOnly) {
      needed.forEach(SharedBroadcast::assertLive);
    }
    List<Broadcast<PythonBroadcast>> handles = new ArrayList<>();
    needed.forEach(variable -> handles.add(new PythonHandle(variable)));
    return handles;
  }

  private static void addWithNested(SharedBroadcast variable, Set<SharedBroadcast> needed) {
    if (!needed.contains(variable)) {
      variable.nested().forEach(inner -> addWithNested(inner, needed));
      needed.add(variable);
    }
  }

  /**
   * Deserializes a JVM function, giving it this session's variables in place of its references.
   *
   * @param listedIds only checked, since a client need not list any
   * @param analysisOnly whether the request runs nothing, and so may name destroyed variables
   */
  public <T> T resolving(List<Long> listedIds, boolean analysisOnly, Supplier<T> deserialize) {
    listedIds.forEach(id -> get(id, BROADCAST_VALUE_TYPE_JVM, analysisOnly));
    ClassLoader loader = Utils.getContextOrSparkClassLoader();
    return ConnectBroadcastRef.resolving(
        id -> new JvmHandle(get(id, BROADCAST_VALUE_TYPE_JVM, analysisOnly), loader), deserialize);
  }

  /** Deserializes a JVM function that is about to run. */
  public <T> T resolving(List<Long> listedIds, Supplier<T> deserialize) {
    return resolving(listedIds, /* analysisOnly= */ false, deserialize);
  }

  /** Makes this registry, of a new clone, a holder of the variables that its parent has now. */
  public void inherit(BroadcastRegistry parent) {
    List<SharedBroadcast> inherited = parent.retainAll();
    synchronized (this) {
      inherited.forEach(variable -> variables.put(variable.id(), variable));
    }
  }

  private synchronized List<SharedBroadcast> retainAll() {
    List<SharedBroadcast> held = List.copyOf(variables.values());
    held.forEach(SharedBroadcast::retain);
    return held;
  }

  /** Frees the uploads, and the variables that no other session holds. */
  public void close() {
    List<Upload> unclaimed;
    List<SharedBroadcast> held;
    synchronized (this) {
      closed = true;
      unclaimed = List.copyOf(uploads);
      held = list();
      uploads.clear();
      variables.clear();
    }
    unclaimed.forEach(upload -> upload.file().delete());
    held.forEach(SharedBroadcast::release);
  }

  /** Takes over the file, unless it throws. */
  synchronized void addUpload(String hash, ValueFile file) {
    requireOpen();
    uploads.add(new Upload(hash, file));
  }

  /** Turns an upload into a variable. The upload is used up even if that fails. */
  SharedBroadcast create(
      SparkContext context, String hash, BroadcastValueType valueType, List<Long> nestedIds) {
    ValueFile file = claimUpload(hash);
    SharedBroadcast variable = null;
    boolean registered = false;
    try {
      variable = new SharedBroadcast(context, file, valueType, getAll(nestedIds, valueType));
      register(variable);
      registered = true;
      return variable;
    } finally {
      if (variable == null) {
        file.delete();
      } else if (!registered) {
        variable.destroy(false);
      }
    }
  }

  private synchronized ValueFile claimUpload(String hash) {
    for (int i = 0; i < uploads.size(); i++) {
      if (uploads.get(i).hash().equals(hash)) {
        return uploads.remove(i).file();
      }
    }
    throw BroadcastErrors.notFound(hash);
  }

  private synchronized void register(SharedBroadcast variable) {
    requireOpen();
    variables.put(variable.id(), variable);
  }

  private void requireOpen() {
    if (closed) {
      throw BroadcastErrors.invalidUpload("its session has closed");
    }
  }

  /** Destroys a variable for every session that holds it. */
  void destroy(long id, boolean blocking) {
    get(id).destroy(blocking);
  }

  /** The live variables, oldest first. */
  synchronized List<SharedBroadcast> list() {
    return variables.values().stream().filter(variable -> !variable.isDestroyed()).toList();
  }

  SharedBroadcast get(long id) {
    return get(id, /* orDestroyed= */ false);
  }

  private synchronized SharedBroadcast get(long id, boolean orDestroyed) {
    SharedBroadcast variable = variables.get(id);
    if (variable == null || (variable.isDestroyed() && !orDestroyed)) {
      throw BroadcastErrors.notFound(id);
    }
    return variable;
  }

  private SharedBroadcast get(long id, BroadcastValueType valueType, boolean orDestroyed) {
    SharedBroadcast variable = get(id, orDestroyed);
    if (variable.valueType() != valueType) {
      throw BroadcastErrors.notFound(id);
    }
    return variable;
  }

  private List<SharedBroadcast> getAll(Collection<Long> ids, BroadcastValueType valueType) {
    return ids.stream().map(id -> get(id, valueType, /* orDestroyed= */ false)).toList();
  }
}
