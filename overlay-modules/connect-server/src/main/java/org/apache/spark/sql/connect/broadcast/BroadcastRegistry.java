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
 */
public final class BroadcastRegistry {
  private record Upload(String hash, ValueFile file) {}

  // Equal values share a hash, but each upload belongs to one variable.
  private final List<Upload> uploads = new ArrayList<>();
  private final Map<Long, SharedBroadcast> variables = new LinkedHashMap<>();
  private boolean closed;

  /**
   * What a Python function with these ids needs, each variable after those that its value holds.
   */
  public List<Broadcast<PythonBroadcast>> pythonVariables(List<Long> ids) {
    Set<SharedBroadcast> needed = new LinkedHashSet<>();
    getAll(ids, BROADCAST_VALUE_TYPE_PYTHON).forEach(variable -> addWithNested(variable, needed));
    List<Broadcast<PythonBroadcast>> handles = new ArrayList<>();
    needed.forEach(variable -> handles.add(new PythonHandle(variable)));
    return handles;
  }

  private static void addWithNested(SharedBroadcast variable, Set<SharedBroadcast> needed) {
    if (!needed.contains(variable)) {
      variable.assertLive();
      variable.nested().forEach(inner -> addWithNested(inner, needed));
      needed.add(variable);
    }
  }

  /**
   * Deserializes a JVM function, giving it this session's variables in place of its references.
   *
   * @param listedIds only checked, since a client need not list any
   */
  public <T> T resolving(List<Long> listedIds, Supplier<T> deserialize) {
    getAll(listedIds, BROADCAST_VALUE_TYPE_JVM);
    ClassLoader loader = Utils.getContextOrSparkClassLoader();
    return ConnectBroadcastRef.resolving(
        id -> new JvmHandle(get(id, BROADCAST_VALUE_TYPE_JVM), loader), deserialize);
  }

  /** Makes this registry, of a new clone, a holder of the variables that its parent has now. */
  public void inherit(BroadcastRegistry parent) {
    List<SharedBroadcast> inherited = parent.retainAll();
    synchronized (this) {
      inherited.forEach(variable -> variables.put(variable.id(), variable));
    }
  }

  private synchronized List<SharedBroadcast> retainAll() {
    List<SharedBroadcast> live = list();
    live.forEach(SharedBroadcast::retain);
    return live;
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
    SharedBroadcast variable;
    synchronized (this) {
      variable = get(id);
      variables.remove(id);
    }
    variable.destroy(blocking);
  }

  /** The live variables, oldest first. */
  synchronized List<SharedBroadcast> list() {
    variables.values().removeIf(SharedBroadcast::isDestroyed);
    return List.copyOf(variables.values());
  }

  synchronized SharedBroadcast get(long id) {
    SharedBroadcast variable = variables.get(id);
    if (variable == null || variable.isDestroyed()) {
      throw BroadcastErrors.notFound(id);
    }
    return variable;
  }

  private SharedBroadcast get(long id, BroadcastValueType valueType) {
    SharedBroadcast variable = get(id);
    if (variable.valueType() != valueType) {
      throw BroadcastErrors.notFound(id);
    }
    return variable;
  }

  private List<SharedBroadcast> getAll(Collection<Long> ids, BroadcastValueType valueType) {
    return ids.stream().map(id -> get(id, valueType)).toList();
  }
}
