package org.apache.spark.sql.connect.broadcast;

import io.grpc.stub.StreamObserver;
import org.apache.spark.connect.proto.AddArtifactsRequest;
import org.apache.spark.connect.proto.AddArtifactsResponse;
import org.apache.spark.sql.connect.service.SparkConnectAddArtifactsHandler;

/** Picks the handler of an {@code AddArtifacts} call by its first request. */
public final class ArtifactRouter implements StreamObserver<AddArtifactsRequest> {
  private final StreamObserver<AddArtifactsResponse> responses;
  private StreamObserver<AddArtifactsRequest> handler;

  public ArtifactRouter(StreamObserver<AddArtifactsResponse> responses) {
    this.responses = responses;
  }

  @Override
  public void onNext(AddArtifactsRequest request) {
    if (handler == null) {
      handler = BroadcastUploadHandler.forCall(request, responses).orElse(null);
    }
    handler().onNext(request);
  }

  @Override
  public void onError(Throwable error) {
    handler().onError(error);
  }

  @Override
  public void onCompleted() {
    handler().onCompleted();
  }

  /** The ordinary handler is made only when needed, because it creates a staging folder. */
  private StreamObserver<AddArtifactsRequest> handler() {
    if (handler == null) {
      handler = new SparkConnectAddArtifactsHandler(responses);
    }
    return handler;
  }
}
