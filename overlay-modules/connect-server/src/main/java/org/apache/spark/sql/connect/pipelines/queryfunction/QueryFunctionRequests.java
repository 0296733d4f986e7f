package org.apache.spark.sql.connect.pipelines.queryfunction;

import com.google.protobuf.Any;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.PipelineAnalysisContext;
import org.apache.spark.connect.proto.UserContext;
import org.apache.spark.sql.connect.pipelines.queryfunction.RelationPlanner.Need;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.apache.spark.sql.connect.service.SessionHolder;

/** Runs the requests that a signalled query function makes in the scope of its flow. */
public final class QueryFunctionRequests {
  private QueryFunctionRequests() {}

  public static <T> T analyze(
      SessionHolder session, AnalyzePlanRequest request, Callable<T> handler) throws Exception {
    Need need = request.hasInputFiles() ? Need.ROWS : Need.SCHEMA;
    return serve(session, request.getUserContext(), need, handler);
  }

  public static void execute(ExecuteHolder operation, Runnable handler) throws Exception {
    ExecutePlanRequest request = operation.request();
    if (request.getPlan().hasRoot()) {
      serve(
          operation.sessionHolder(),
          request.getUserContext(),
          Need.ROWS,
          Executors.callable(handler));
    } else {
      handler.run();
    }
  }

  private static <T> T serve(
      SessionHolder session, UserContext user, Need need, Callable<T> handler) throws Exception {
    for (Any extension : user.getExtensionsList()) {
      if (extension.is(PipelineAnalysisContext.class)) {
        Optional<ClientFlow> flow =
            runningFlow(session, extension.unpack(PipelineAnalysisContext.class));
        if (flow.isPresent()) {
          return flow.get().serve(need, handler);
        }
      }
    }
    return handler.call();
  }

  private static Optional<ClientFlow> runningFlow(
      SessionHolder session, PipelineAnalysisContext context) {
    var graph = session.dataflowGraphRegistry().getDataflowGraph(context.getDataflowGraphId());
    return graph.isDefined()
        ? ((ClientGraph) graph.get()).exchange().running(context.getFlowName())
        : Optional.empty();
  }
}
