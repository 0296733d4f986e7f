package org.apache.spark.sql.connect.pipelines.expectations;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.connect.proto.PipelineCommand.DefineExpectations;
import org.apache.spark.connect.proto.PipelineExpectation;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.connect.pipelines.queryfunction.ClientGraph;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.pipelines.expectations.DefinedExpectation;
import org.apache.spark.sql.pipelines.expectations.FlowExpectations;
import org.apache.spark.sql.pipelines.graph.DataflowGraph;
import org.apache.spark.sql.pipelines.graph.Flow;
import org.apache.spark.sql.pipelines.graph.GraphIdentifierManager;
import org.apache.spark.sql.pipelines.queryfunction.ScopedFlowFunction;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Keeps the rules that a client defines, and gives them to their flows when a run starts. */
public final class ExpectationHandler {
  private static final Map<ClientGraph, Map<Owner, List<PipelineExpectation>>> DEFINED =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** A flow, or a table with all the flows that write it. */
  private record Owner(TableIdentifier name, boolean isTable) {}

  private ExpectationHandler() {}

  public static void define(SessionHolder session, DefineExpectations command)
      throws AnalysisException {
    ClientGraph graph = ClientGraph.of(session, command.getDataflowGraphId());
    command.getExpectationsList().forEach(ExpectationMessages::actionOf);
    DEFINED
        .computeIfAbsent(graph, first -> new ConcurrentHashMap<>())
        .merge(
            ownerOf(session, graph, command),
            command.getExpectationsList(),
            (earlier, added) -> Stream.concat(added.stream(), earlier.stream()).toList());
  }

  /** A graph without any rule runs as it is. In any other, each flow that writes is counted. */
  public static void attach(SessionHolder session, String graphId, DataflowGraph unresolved) {
    ClientGraph graph = ClientGraph.of(session, graphId);
    Map<Owner, List<PipelineExpectation>> defined = DEFINED.get(graph);
    if (defined == null) {
      return;
    }
    for (Flow flow : CollectionConverters.asJava(unresolved.flows())) {
      List<DefinedExpectation> rules = new ArrayList<>();
      for (Owner owner :
          List.of(
              new Owner(flow.destinationIdentifier(), true), new Owner(flow.identifier(), false))) {
        for (PipelineExpectation sent : defined.getOrDefault(owner, List.of())) {
          rules.add(new ClientExpectation(session, graph, sent));
        }
      }
      boolean ofView = unresolved.view().contains(flow.destinationIdentifier());
      if (!ofView || !rules.isEmpty()) {
        ((ScopedFlowFunction) flow.func())
            .extendWith(new FlowExpectations(flow.displayName(), ofView, rules));
      }
    }
  }

  private static Owner ownerOf(SessionHolder session, ClientGraph graph, DefineExpectations command)
      throws AnalysisException {
    boolean isTable = command.hasTableName();
    String text = isTable ? command.getTableName() : command.getFlowName();
    TableIdentifier name = GraphIdentifierManager.parseTableIdentifier(text, session.session());
    TableIdentifier qualified =
        GraphIdentifierManager.parseAndQualifyTableIdentifier(
                name, Option.apply(graph.defaultCatalog()), Option.apply(graph.defaultDatabase()))
            .identifier();
    // The flows of temporary views and sinks keep their plain names.
    return (isTable
            ? graph.table(qualified).map(table -> qualified)
            : graph.latestFlowAmong(List.of(name, qualified)))
        .map(found -> new Owner(found, isTable))
        .orElseThrow(
            () -> new IllegalArgumentException("The graph has no '" + text + "' to take rules."));
  }
}
