package org.apache.spark.sql.connect.pipelines.queryfunction;

import com.google.protobuf.Message;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.connect.proto.MlRelation;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.ml.MLUtils$;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.SessionHolder;

/**
 * The session's checkpoints and models that a graph's flows refer to. A client that takes its flows
 * to be planned when they are defined may release these before the run.
 */
final class HeldObjects {
  private final Map<String, LogicalPlan> dataFrames = new ConcurrentHashMap<>();
  private final Map<String, Transformer> models = new ConcurrentHashMap<>();

  void holdAllIn(Relation query, SessionHolder session) {
    Queue<Object> parts = new ArrayDeque<>();
    parts.add(query);
    while (!parts.isEmpty()) {
      Object part = parts.remove();
      if (part instanceof Relation relation) {
        hold(relation, session);
      }
      if (part instanceof Message message) {
        parts.addAll(message.getAllFields().values());
      } else if (part instanceof List<?> repeated) {
        parts.addAll(repeated);
      }
    }
  }

  /** The relation's plan, if it is a held DataFrame or applies a held model. */
  Optional<LogicalPlan> plan(Relation relation, SessionHolder session) {
    if (relation.hasCachedRemoteRelation()) {
      return Optional.ofNullable(
          dataFrames.get(relation.getCachedRemoteRelation().getRelationId()));
    }
    MlRelation.Transform call = relation.getMlRelation().getTransform();
    Transformer held = models.get(call.getObjRef().getId());
    if (held == null) {
      return Optional.empty();
    }
    Transformer model = held.copy(ParamMap.empty());
    MLUtils$.MODULE$.setInstanceParams(model, call.getParams());
    Dataset<Row> input = MLUtils$.MODULE$.parseRelationProto(call.getInput(), session);
    return Optional.of(model.transform(input).queryExecution().analyzed());
  }

  private void hold(Relation relation, SessionHolder session) {
    if (relation.hasCachedRemoteRelation()) {
      dataFrames.put(
          relation.getCachedRemoteRelation().getRelationId(),
          new SparkConnectPlanner(session, scala.Option.empty()).transformRelation(relation));
    }
    MlRelation.Transform call = relation.getMlRelation().getTransform();
    if (call.hasObjRef()
        && session.mlCache().get(call.getObjRef().getId()) instanceof Transformer model) {
      models.put(call.getObjRef().getId(), model);
    }
  }
}
