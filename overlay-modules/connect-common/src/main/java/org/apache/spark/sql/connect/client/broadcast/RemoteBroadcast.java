package org.apache.spark.sql.connect.client.broadcast;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.SparkThrowable;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.DestroyBroadcastCommand;
import org.apache.spark.connect.proto.UnpersistBroadcastCommand;
import org.apache.spark.sql.connect.client.SparkConnectClient;

/** A variable on the server, reached through any open session that holds it. */
public final class RemoteBroadcast {
  private static final Set<RemoteBroadcast> ALL = Collections.newSetFromMap(new WeakHashMap<>());

  private final long id;
  private final List<SparkConnectClient> holders = new CopyOnWriteArrayList<>();

  private RemoteBroadcast(long id, SparkConnectClient creator) {
    this.id = id;
    holders.add(creator);
  }

  static RemoteBroadcast track(long id, SparkConnectClient creator) {
    RemoteBroadcast remote = new RemoteBroadcast(id, creator);
    synchronized (ALL) {
      ALL.add(remote);
    }
    return remote;
  }

  /** Notes that {@code clone} holds every variable that {@code parent} does, and returns it. */
  public static SparkConnectClient shareWithClone(
      SparkConnectClient parent, SparkConnectClient clone) {
    synchronized (ALL) {
      for (RemoteBroadcast remote : ALL) {
        if (remote.holders.contains(parent)) {
          remote.holders.removeIf(RemoteBroadcast::isClosed);
          remote.holders.add(clone);
        }
      }
    }
    return clone;
  }

  void unpersist(boolean blocking) {
    send(
        Command.newBuilder()
            .setUnpersistBroadcastCommand(
                UnpersistBroadcastCommand.newBuilder().setBroadcastId(id).setBlocking(blocking)));
  }

  void destroy(boolean blocking) {
    send(
        Command.newBuilder()
            .setDestroyBroadcastCommand(
                DestroyBroadcastCommand.newBuilder().setBroadcastId(id).setBlocking(blocking)));
  }

  /** With no session left open, the server has freed the variable and there is nothing to do. */
  private void send(Command.Builder command) {
    for (SparkConnectClient client : holders) {
      if (isClosed(client)) {
        continue;
      }
      try {
        ClientCalls.execute(client, command.build());
        return;
      } catch (Exception e) { // Scala throws SparkException, which is checked, undeclared.
        if (!saysSessionEnded(e)) {
          throw e;
        }
      }
    }
  }

  /** A client learns that its session has expired only by using it. */
  private static boolean saysSessionEnded(Exception error) {
    return error instanceof SparkThrowable thrown
        && thrown.getCondition() != null
        && thrown.getCondition().startsWith("INVALID_HANDLE.SESSION_");
  }

  private static boolean isClosed(SparkConnectClient client) {
    return client.channel().isShutdown();
  }
}
