package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.pipelines.graph.GraphRegistrationContext;
import org.apache.spark.sql.pipelines.graph.Table;
import org.apache.spark.sql.pipelines.graph.UnresolvedFlow;
import org.apache.spark.sql.pipelines.graph.View;
import org.apache.spark.sql.pipelines.queryfunction.ParsedFlowFunction;
import org.apache.spark.sql.pipelines.queryfunction.QueryFunctionErrors;
import org.apache.spark.sql.pipelines.queryfunction.SqlFlows;

/**
 * A graph that a Spark Connect client is defining, with the state of its query functions. That
 * state has no other owner, so it goes when the graph is dropped.
 */
public final class ClientGraph extends GraphRegistrationContext {
  private final Set<TableIdentifier> datasets = ConcurrentHashMap.newKeySet();
  private final Map<TableIdentifier, Table> definedTables = new ConcurrentHashMap<>();
  private final Map<TableIdentifier, Integer> flowPositions = new ConcurrentHashMap<>();
  private final Map<String, ClientFlow> deferred = new ConcurrentHashMap<>();
  private final SignalExchange exchange = new SignalExchange();
  private final HeldObjects held = new HeldObjects();
  private final AtomicBoolean started = new AtomicBoolean();

  public ClientGraph(
      String defaultCatalog,
      String defaultDatabase,
      scala.collection.immutable.Map<String, String> defaultSqlConf) {
    super(defaultCatalog, defaultDatabase, defaultSqlConf);
  }

  public static ClientGraph of(SessionHolder session, String graphId) {
    return (ClientGraph) session.dataflowGraphRegistry().getDataflowGraphOrThrow(graphId);
  }

  @Override
  public void registerTable(Table table) {
    super.registerTable(table);
    datasets.add(table.identifier());
    definedTables.put(table.identifier(), table);
  }

  @Override
  public void registerView(View view) {
    super.registerView(view);
    datasets.add(view.identifier());
  }

  @Override
  public void registerFlow(UnresolvedFlow flow) {
    UnresolvedFlow scoped = SqlFlows.scoped(flow);
    super.registerFlow(scoped);
    flowPositions.put(flow.identifier(), flowPositions.size());
    if (scoped.func() instanceof ParsedFlowFunction parsed) {
      parsed.useGraph(datasets, definedTables());
    }
  }

  /** A live view, which grows while the client registers its files. */
  Set<TableIdentifier> datasets() {
    return datasets;
  }

  /** A live view too. */
  Collection<Table> definedTables() {
    return definedTables.values();
  }

  public Optional<Table> table(TableIdentifier identifier) {
    return Optional.ofNullable(definedTables.get(identifier));
  }

  /** Of the flows with these names, the one that was defined last. */
  public Optional<TableIdentifier> latestFlowAmong(Collection<TableIdentifier> names) {
    return names.stream()
        .filter(flowPositions::containsKey)
        .max(Comparator.comparing(flowPositions::get));
  }

  void defer(ClientFlow flow) throws AnalysisException {
    ClientFlow namesake = deferred.putIfAbsent(flow.name(), flow);
    if (namesake != null) {
      throw QueryFunctionErrors.duplicateFlow(
          flow.name(), namesake.destination() + "," + flow.destination());
    }
  }

  Optional<ClientFlow> deferredFlow(String name) {
    return Optional.ofNullable(deferred.get(name));
  }

  boolean hasDeferredFlows() {
    return !deferred.isEmpty();
  }

  HeldObjects held() {
    return held;
  }

  SignalExchange exchange() {
    return exchange;
  }

  /** True for the first caller only. */
  boolean start() {
    return started.compareAndSet(false, true);
  }
}
