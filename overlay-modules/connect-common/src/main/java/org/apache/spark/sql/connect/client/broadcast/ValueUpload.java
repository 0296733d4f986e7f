package org.apache.spark.sql.connect.client.broadcast;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.zip.CRC32;
import org.apache.spark.connect.proto.AddArtifactsRequest;
import org.apache.spark.connect.proto.AddArtifactsResponse;
import org.apache.spark.connect.proto.SparkConnectServiceGrpc;
import org.apache.spark.sql.connect.client.SparkConnectClient;
import org.apache.spark.sql.connect.common.broadcast.BroadcastProtocol;

/**
 * One attempt to upload a value. Unlike the client's artifact manager, it sends only as fast as the
 * server reads, and stops when the server refuses. gRPC runs the callbacks one at a time.
 */
final class ValueUpload
    implements ClientResponseObserver<AddArtifactsRequest, AddArtifactsResponse> {
  private final SparkConnectClient client;
  private final SerializedValue value;
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private ClientCallStreamObserver<AddArtifactsRequest> requests;
  private int nextChunk;

  private ValueUpload(SparkConnectClient client, SerializedValue value) {
    this.client = client;
    this.value = value;
  }

  static void send(SparkConnectClient client, SerializedValue value) {
    ClientCalls.call(client, () -> new ValueUpload(client, value).run());
  }

  private Void run() {
    SparkConnectServiceGrpc.newStub(client.channel()).addArtifacts(this);
    try {
      return outcome.get();
    } catch (ExecutionException e) {
      throw Status.fromThrowable(e).asRuntimeException(Status.trailersFromThrowable(e));
    } catch (InterruptedException e) {
      requests.cancel("The uploading thread was interrupted", e);
      Thread.currentThread().interrupt();
      throw Status.CANCELLED.withCause(e).asRuntimeException();
    }
  }

  @Override
  public void beforeStart(ClientCallStreamObserver<AddArtifactsRequest> stream) {
    requests = stream;
    stream.setOnReadyHandler(this::sendWhileReady);
  }

  private void sendWhileReady() {
    int chunkCount = value.chunks().size();
    while (nextChunk < chunkCount && requests.isReady()) {
      requests.onNext(request(nextChunk++));
      if (nextChunk == chunkCount) {
        requests.onCompleted();
      }
    }
  }

  private AddArtifactsRequest request(int index) {
    ByteString data = value.chunks().get(index);
    CRC32 crc = new CRC32();
    crc.update(data.asReadOnlyByteBuffer());
    AddArtifactsRequest.ArtifactChunk.Builder chunk =
        AddArtifactsRequest.ArtifactChunk.newBuilder().setData(data).setCrc(crc.getValue());
    AddArtifactsRequest.Builder request =
        AddArtifactsRequest.newBuilder()
            .setSessionId(client.sessionId())
            .setUserContext(client.configuration().userContext())
            .setClientType(client.configuration().userAgent());
    if (index > 0) {
      return request.setChunk(chunk).build();
    }
    return request
        .setBeginChunk(
            AddArtifactsRequest.BeginChunkedArtifact.newBuilder()
                .setName(BroadcastProtocol.ARTIFACT_PREFIX + value.hash())
                .setTotalBytes(value.size())
                .setNumChunks(value.chunks().size())
                .setInitialChunk(chunk))
        .build();
  }

  @Override
  public void onNext(AddArtifactsResponse response) {
    // The server checks the hash, and reports a damaged upload as an error.
  }

  @Override
  public void onError(Throwable error) {
    outcome.completeExceptionally(error);
  }

  @Override
  public void onCompleted() {
    outcome.complete(null);
  }
}
