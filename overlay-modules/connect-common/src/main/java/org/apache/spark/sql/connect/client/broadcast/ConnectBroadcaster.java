package org.apache.spark.sql.connect.client.broadcast;

import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.connect.proto.BroadcastValueType;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.CreateBroadcastCommand;
import org.apache.spark.connect.proto.ListBroadcastsCommand;
import org.apache.spark.sql.BroadcastInfo;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connect.client.SparkConnectClient;
import org.apache.spark.sql.connect.common.broadcast.BroadcastErrors;
import org.apache.spark.sql.connect.common.broadcast.BroadcastProtocol;
import org.apache.spark.sql.internal.broadcast.Broadcaster;

/** Makes a Connect session's broadcast variables on its server. */
public final class ConnectBroadcaster implements Broadcaster {

  @Override
  public boolean serves(SparkSession session) {
    return session instanceof org.apache.spark.sql.connect.SparkSession;
  }

  @Override
  public <T> Broadcast<T> broadcast(SparkSession session, T value) {
    SparkConnectClient client = clientOfCapableServer(session);
    SerializedValue serialized = SerializedValue.of(value);
    ValueUpload.send(client, serialized);
    CreateBroadcastCommand.Builder create =
        CreateBroadcastCommand.newBuilder()
            .setArtifactHash(serialized.hash())
            .setValueType(BroadcastValueType.BROADCAST_VALUE_TYPE_JVM)
            .addAllBroadcastIds(serialized.broadcastIds());
    Command command = Command.newBuilder().setCreateBroadcastCommand(create).build();
    long id = ClientCalls.execute(client, command).getCreateBroadcastResult().getBroadcastId();
    return new ConnectBroadcast<>(id, value, RemoteBroadcast.track(id, client));
  }

  @Override
  public BroadcastInfo[] list(SparkSession session) {
    Command command =
        Command.newBuilder().setListBroadcastsCommand(ListBroadcastsCommand.newBuilder()).build();
    return ClientCalls.execute(clientOfCapableServer(session), command)
        .getListBroadcastsResult()
        .getBroadcastsList()
        .stream()
        .map(entry -> new BroadcastInfo(entry.getBroadcastId(), entry.getSize()))
        .toArray(BroadcastInfo[]::new);
  }

  /** Asks first, since an older server would keep the upload and then fail obscurely. */
  private static SparkConnectClient clientOfCapableServer(SparkSession session) {
    if (!session.conf().isModifiable(BroadcastProtocol.VIA_SPARK_CONTEXT)) {
      throw BroadcastErrors.unsupportedByServer();
    }
    return ((org.apache.spark.sql.connect.SparkSession) session).client();
  }
}
