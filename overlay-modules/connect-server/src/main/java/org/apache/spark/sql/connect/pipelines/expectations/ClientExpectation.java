package org.apache.spark.sql.connect.pipelines.expectations;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.connect.proto.PipelineExpectation;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedPlanId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.pipelines.queryfunction.ClientGraph;
import org.apache.spark.sql.connect.pipelines.queryfunction.RelationPlanner;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.pipelines.expectations.DefinedExpectation;
import org.apache.spark.sql.pipelines.expectations.Expectation;
import org.apache.spark.sql.pipelines.queryfunction.FlowScope;
import scala.PartialFunction;

/** A rule as the client sent it. */
record ClientExpectation(SessionHolder session, ClientGraph graph, PipelineExpectation sent)
    implements DefinedExpectation {

  @Override
  public Expectation rule() {
    return new Expectation(sent.getName(), ExpectationMessages.actionOf(sent));
  }

  @Override
  public Expression condition(FlowScope scope) throws Exception {
    return RelationPlanner.planFor(session, graph, scope, this::plan);
  }

  private Expression plan(SparkConnectPlanner planner) {
    Map<Long, LogicalPlan> subqueries = new HashMap<>();
    for (Relation reference : sent.getReferencesList()) {
      subqueries.put(reference.getCommon().getPlanId(), planner.transformRelation(reference));
    }
    return planner
        .transformExpression(sent.getCondition())
        .transformUp(
            PartialFunction.fromFunction(
                part ->
                    part instanceof UnresolvedPlanId id && subqueries.containsKey(id.planId())
                        ? id.withPlan(subqueries.get(id.planId()))
                        : part));
  }
}
