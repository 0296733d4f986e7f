package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.spark.connect.proto.Aggregate;
import org.apache.spark.connect.proto.Read;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.connect.proto.SubqueryAlias;
import org.apache.spark.connect.proto.WithRelations;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan$;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.pipelines.queryfunction.FlowScope;
import org.apache.spark.sql.pipelines.storage.DatasetFiles;
import org.apache.spark.sql.pipelines.storage.ReaderSchema;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Function1;

/**
 * Steers {@link SparkConnectPlanner} while it plans for a flow. That planner analyses the input of
 * many operators as it goes, so the pipeline's datasets are bound at the leaves, before any
 * operator sees them. The session's plan cache knows nothing of graphs or flow confs, and is left
 * out.
 */
public final class RelationPlanner {
  private static final ThreadLocal<RelationPlanner> ACTIVE = new ThreadLocal<>();

  /** What a request wants of the DataFrame that it names. */
  enum Need {
    SCHEMA,
    ROWS
  }

  private final SessionHolder session;
  private final SparkConnectPlanner planner;
  private final ClientGraph graph;
  private final FlowScope scope;
  private final Map<Relation, LogicalPlan> plannedOnce;

  /** A view is analysed once, so that each use has the same seeds, as for {@code uuid()}. */
  private final Map<Relation, LogicalPlan> namedDataFrames = new HashMap<>();

  /** Null while below the root of a request's relation, or when there is no request. */
  private Need needOfRoot;

  /**
   * @param plannedOnce the flow's plans that read outside data to find their schema. They are made
   *     once, so that the schema cannot change between the resolution and the write.
   */
  RelationPlanner(
      SessionHolder session,
      ClientGraph graph,
      FlowScope scope,
      Map<Relation, LogicalPlan> plannedOnce) {
    this.session = session;
    this.planner = new SparkConnectPlanner(session, scala.Option.empty());
    this.graph = graph;
    this.scope = scope;
    this.plannedOnce = plannedOnce;
  }

  /** The planner's hook: gives the relation's plan, from the planner's own way to translate one. */
  public static Function1<Function1<Relation, LogicalPlan>, LogicalPlan> around(
      SessionHolder session, Relation relation, boolean cachePlan) {
    RelationPlanner active = ACTIVE.get();
    if (active == null) {
      return transform -> session.usePlanCache(relation, cachePlan, transform);
    }
    return transform -> Checked.call(() -> active.visit(relation, transform));
  }

  /** Plans something else for a flow, such as an expression, with its datasets bound likewise. */
  public static <T> T planFor(
      SessionHolder session,
      ClientGraph graph,
      FlowScope scope,
      Function<SparkConnectPlanner, T> planning) {
    RelationPlanner steering = new RelationPlanner(session, graph, scope, new HashMap<>());
    return session.withSession(
        spark -> Checked.call(() -> steering.serve(null, () -> planning.apply(steering.planner))));
  }

  /** Plans a flow's query, and leaves its analysis to the caller. */
  LogicalPlan translate(Relation relation) throws Exception {
    return serve(null, () -> planner.transformRelation(relation));
  }

  /** Plans and analyses a relation, as a request for its schema would. */
  LogicalPlan plan(Relation relation) throws Exception {
    return serve(Need.SCHEMA, () -> planner.transformRelation(relation));
  }

  /** Runs a request's handler. Each relation that it plans comes back analysed. */
  <T> T serve(Need need, Callable<T> handler) throws Exception {
    needOfRoot = need;
    ACTIVE.set(this);
    try {
      return handler.call();
    } finally {
      ACTIVE.remove();
    }
  }

  private LogicalPlan visit(Relation relation, Function1<Relation, LogicalPlan> transform)
      throws Exception {
    Need need = needOfRoot;
    if (need == null) {
      return tagged(relation, transform);
    }
    needOfRoot = null;
    try {
      boolean rows = need == Need.ROWS && !relation.hasCatalog();
      return (rows
              ? scope.analyzeForRows(() -> tagged(relation, transform))
              : scope.analyze(tagged(relation, transform)))
          .queryExecution()
          .analyzed();
    } finally {
      needOfRoot = need;
    }
  }

  private LogicalPlan tagged(Relation relation, Function1<Relation, LogicalPlan> transform)
      throws Exception {
    LogicalPlan plan = plannedOnce.isEmpty() ? null : plannedOnce.get(relation);
    if (plan == null) {
      plan = bound(relation, transform);
      if (relation.getCommon().hasPlanId()) {
        plan.setTagValue(LogicalPlan$.MODULE$.PLAN_ID_TAG(), relation.getCommon().getPlanId());
      }
    }
    return plan;
  }

  private LogicalPlan bound(Relation relation, Function1<Relation, LogicalPlan> transform)
      throws Exception {
    if (relation.hasSql() || relation.getRead().hasNamedTable()) {
      return scope.bind(transform.apply(relation), Map.of());
    }
    if (namesDataFrames(relation.getWithRelations())) {
      return withDataFrames(relation.getWithRelations(), transform);
    }
    if (relation.hasCatalog()) {
      return new CatalogAnswers(session.session(), scope, graph)
          .answer(relation.getCatalog())
          .orElseGet(() -> transform.apply(relation));
    }
    if (relation.getRead().hasDataSource()) {
      Optional<TableIdentifier> dataset = datasetLoadedBy(relation.getRead().getDataSource());
      return dataset.isPresent()
          ? load(dataset.get(), relation.getRead())
          : readSource(relation, transform);
    }
    Optional<LogicalPlan> held = graph.held().plan(relation, session);
    if (held.isPresent()) {
      return held.get();
    }
    Optional<Relation> scanned = inputScannedBy(relation);
    if (scanned.isPresent()) {
      scope.analyzeForRows(() -> planner.transformRelation(scanned.get()));
      return planOnce(relation, transform);
    }
    return transform.apply(relation);
  }

  private LogicalPlan readSource(Relation relation, Function1<Relation, LogicalPlan> transform)
      throws Exception {
    Read.DataSource source = relation.getRead().getDataSource();
    String format =
        source.hasFormat()
            ? source.getFormat()
            : session.session().sessionState().conf().defaultDataSourceName();
    return scope.registered().planRead(format, () -> planOnce(relation, transform));
  }

  private LogicalPlan planOnce(Relation relation, Function1<Relation, LogicalPlan> transform) {
    LogicalPlan plan = transform.apply(relation);
    plannedOnce.put(relation, plan);
    return plan;
  }

  /** The input, if this operator runs a query over it just to be planned or analysed. */
  private static Optional<Relation> inputScannedBy(Relation relation) {
    Aggregate aggregate = relation.getAggregate();
    return Optional.ofNullable(
        switch (relation.getRelTypeCase()) {
          case AGGREGATE ->
              aggregate.hasPivot() && aggregate.getPivot().getValuesCount() == 0
                  ? aggregate.getInput()
                  : null;
          case PARSE -> relation.getParse().hasSchema() ? null : relation.getParse().getInput();
          case APPROX_QUANTILE -> relation.getApproxQuantile().getInput();
          case CROSSTAB -> relation.getCrosstab().getInput();
          case HTML_STRING -> relation.getHtmlString().getInput();
          case SHOW_STRING -> relation.getShowString().getInput();
          case TRANSPOSE -> relation.getTranspose().getInput();
          default -> null;
        });
  }

  /** SQL's arguments, or a function's temporary views. A subquery's DataFrame goes by its id. */
  private static boolean namesDataFrames(WithRelations query) {
    return query.getReferencesCount() > 0
        && query.getReferencesList().stream()
            .allMatch(
                named ->
                    named.hasSubqueryAlias()
                        && (query.getRoot().hasSql() || !named.getCommon().hasPlanId()));
  }

  /** The planner would pass them as temporary views, and run the text against stored tables. */
  private LogicalPlan withDataFrames(
      WithRelations query, Function1<Relation, LogicalPlan> transform) throws Exception {
    Map<String, LogicalPlan> arguments = new LinkedHashMap<>();
    for (Relation reference : query.getReferencesList()) {
      SubqueryAlias argument = reference.getSubqueryAlias();
      if (!namedDataFrames.containsKey(argument.getInput())) {
        LogicalPlan plan = planner.transformRelation(argument.getInput());
        namedDataFrames.put(argument.getInput(), scope.analyze(plan).queryExecution().analyzed());
      }
      arguments.put(argument.getAlias(), namedDataFrames.get(argument.getInput()));
    }
    Relation root = query.getRoot();
    return root.hasSql() || root.hasRead()
        ? scope.bind(transform.apply(root), arguments)
        : scope.bindSubqueries(transform.apply(root), arguments);
  }

  /** The dataset that is all of the source. Any other read of a dataset's files is refused. */
  private Optional<TableIdentifier> datasetLoadedBy(Read.DataSource source)
      throws AnalysisException {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(source.getOptionsMap());
    List<String> paths =
        source.getPathsCount() == 0 && options.containsKey("path")
            ? List.of(options.get("path"))
            : source.getPathsList();
    String format = source.getFormat();
    DatasetFiles files = scope.names().files();
    for (String path : paths) {
      Optional<TableIdentifier> whole =
          scope.names().byLoadArgument(path, dataset -> files.canRead(format, dataset));
      if (whole.isPresent() && paths.size() == 1) {
        return whole;
      }
      Optional<TableIdentifier> part = whole.or(() -> files.reachedBy(path, format, options));
      if (part.isPresent()) {
        throw scope.refuseFiles(part.get(), path);
      }
      // Any other source opens the folder itself, once the dataset is written.
      Optional<TableIdentifier> opened = files.storedAt(path);
      if (opened.isPresent()) {
        scope.dependOn(opened.get());
      }
    }
    return Optional.empty();
  }

  private LogicalPlan load(TableIdentifier dataset, Read read) throws Exception {
    LogicalPlan plan = readOf(dataset, read.getIsStreaming());
    String schema = read.getDataSource().getSchema();
    if (schema.isEmpty()) {
      return plan;
    }
    String format = read.getDataSource().getFormat();
    return ReaderSchema.select(scope.analyze(plan), schema, format, graph.table(dataset));
  }

  private LogicalPlan readOf(TableIdentifier dataset, boolean streaming) {
    Read.Builder read = Read.newBuilder().setIsStreaming(streaming);
    read.getNamedTableBuilder().setUnparsedIdentifier(dataset.quotedString());
    return planner.transformRelation(Relation.newBuilder().setRead(read).build());
  }
}
