package org.apache.spark.sql.pipelines.queryfunction;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.pipelines.graph.Flow;
import org.apache.spark.sql.pipelines.graph.Input;
import org.apache.spark.sql.pipelines.graph.UnresolvedDatasetException;
import org.apache.spark.sql.pipelines.graph.VirtualTableInput;
import org.apache.spark.sql.pipelines.util.SchemaInferenceUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * One analysis on behalf of a flow: of its query, or of a DataFrame that its query function asks
 * about. The scope supplies the flow's confs and the pipeline's datasets, and records each dataset
 * that the analysis touches.
 */
public final class FlowScope {
  private final SparkSession spark;
  private final String flowName;
  private final GraphInputs inputs;
  private final DatasetNames names;
  private final DatasetLayout layout;
  private final Registrations registered;
  private final DatasetBinder binder;

  // Concurrent because a view's plan can call back into its scope while other flows analyse it.
  private final Map<String, String> confs = new ConcurrentHashMap<>();
  private final List<TableIdentifier> touched = Collections.synchronizedList(new ArrayList<>());

  private boolean nullableTables;
  private TableIdentifier missing;
  private AnalysisException refusal;

  public FlowScope(
      SparkSession spark,
      String flowName,
      GraphInputs inputs,
      DatasetNames names,
      DatasetLayout layout,
      Registrations registered) {
    this.spark = spark;
    this.flowName = flowName;
    this.inputs = inputs;
    this.names = names;
    this.layout = layout;
    this.registered = registered;
    this.binder = new DatasetBinder(spark, this, inputs.queryContext());
  }

  /** Shows tables with nullable columns, as a read of the written table does. */
  public FlowScope withNullableTables() {
    nullableTables = true;
    return this;
  }

  /**
   * Calls {@code analysis} under the flow's confs. A view's query becomes part of its reader's, so
   * the call starts again whenever a view brings further confs.
   */
  public <T> T run(Map<String, String> flowConfs, Callable<T> analysis) throws Exception {
    confs.putAll(flowConfs);
    while (true) {
      Map<String, String> applied = Map.copyOf(confs);
      try {
        return SharedSession.callWith(spark, applied, registered, analysis);
      } catch (Exception e) {
        UnwrittenRowsException scan =
            ExceptionUtils.throwableOfType(e, UnwrittenRowsException.class);
        if (scan != null) {
          throw refuse(QueryFunctionErrors.needsRows(flowName, scan.dataset()));
        }
        if (ExceptionUtils.indexOfType(e, FurtherConfs.class) < 0) {
          throw e;
        }
      }
    }
  }

  /**
   * Replaces the pipeline's datasets in a part of a query, so that the part can be analysed alone.
   *
   * @param arguments the DataFrames that SQL text refers to, by name
   */
  public LogicalPlan bind(LogicalPlan plan, Map<String, LogicalPlan> arguments) {
    return binder.bindDatasets(plan, arguments);
  }

  /** Like {@link #bind}, but only for the subqueries in the plan's expressions. */
  public LogicalPlan bindSubqueries(LogicalPlan plan, Map<String, LogicalPlan> arguments) {
    return binder.bindSubqueries(plan, arguments);
  }

  /** Analyses a whole query. */
  public Dataset<Row> analyze(LogicalPlan plan) throws AnalysisException {
    Dataset<Row> query = binder.analyze(plan);
    for (List<String> stored : StoredTables.in(query.queryExecution().analyzed())) {
      Optional<TableIdentifier> dataset = names.byStoredName(stored);
      if (dataset.isPresent()) {
        dependOn(dataset.get());
      }
    }
    return query;
  }

  /** Analyses a query whose rows are needed now, which is refused if it reads the pipeline. */
  public Dataset<Row> analyzeForRows(Callable<LogicalPlan> planning) throws Exception {
    int before = touched.size();
    Dataset<Row> query = analyze(planning.call());
    if (touched.size() > before) {
      throw refuse(QueryFunctionErrors.needsRows(flowName, touched.get(before)));
    }
    return query;
  }

  /** Makes the dataset an edge of the graph. Returns it unless it is a table already written. */
  public Option<Input> dependOn(TableIdentifier dataset) throws AnalysisException {
    if (!inputs.all().contains(dataset)) {
      return Option.empty();
    }
    touched.add(dataset);
    Option<Input> input = inputs.find(dataset);
    if (input.isEmpty()) {
      missing = dataset;
      throw new UnresolvedDatasetException(dataset);
    }
    return input;
  }

  /** The schema of a dataset of the graph that is being resolved, streaming or not. */
  public StructType schemaOf(TableIdentifier dataset) throws AnalysisException {
    return StockGraph.loadAsBatch(open(dataset).get()).schema();
  }

  public DatasetNames names() {
    return names;
  }

  public Registrations registered() {
    return registered;
  }

  /** Every dataset that the analysis asked for, whether or not it succeeded. */
  public Set<TableIdentifier> touched() {
    return Set.copyOf(touched);
  }

  /** The dataset that the analysis stopped at because its schema is not known yet. */
  public Optional<TableIdentifier> missing() {
    return Optional.ofNullable(missing);
  }

  /** The error, if the analysis asked for something that a flow cannot have. */
  public Optional<AnalysisException> refusal() {
    return Optional.ofNullable(refusal);
  }

  /** The error for a read of some of a dataset's files, which are those of an earlier run. */
  public AnalysisException refuseFiles(TableIdentifier dataset, String path) {
    return refuse(QueryFunctionErrors.readsFiles(flowName, dataset, path));
  }

  DatasetBinder binder() {
    return binder;
  }

  DatasetLayout layout() {
    return layout;
  }

  /** What a read of the dataset loads: nothing special if it is a table already written. */
  Option<Input> open(TableIdentifier dataset) throws AnalysisException {
    Option<Input> input = dependOn(dataset);
    if (input.isEmpty()) {
      return input;
    }
    if (input.get() instanceof VirtualTableInput table) {
      return Option.apply(new UnwrittenTable(dataset, schemaOf(table)));
    }
    if (input.get() instanceof Flow view) {
      int before = confs.size();
      FlowConfs.confsOf(view).forEach(confs::putIfAbsent);
      if (confs.size() > before) {
        throw new FurtherConfs();
      }
    }
    return input;
  }

  AnalysisException refuseStoredTable(TableIdentifier dataset) {
    return refuse(QueryFunctionErrors.needsStoredTable(flowName, dataset));
  }

  AnalysisException refuseOwnView(String name) {
    String reason =
        "DESCRIBE, SHOW and a subquery in the grouping of a Python function cannot see the"
            + " function's own temporary view '%s'. Use the DataFrame that `spark.table` gives.";
    return refuse(QueryFunctionErrors.failed(flowName, reason.formatted(name)));
  }

  private StructType schemaOf(VirtualTableInput table) {
    StructType defined =
        table.specifiedSchema().isDefined()
            ? table.specifiedSchema().get()
            : SchemaInferenceUtils.inferSchemaFromFlows(table.availableFlows(), Option.empty());
    StructType schema = layout.schemaOf(table.identifier(), defined);
    return nullableTables ? schema.asNullable() : schema;
  }

  private AnalysisException refuse(AnalysisException error) {
    refusal = error;
    return error;
  }

  private static final class FurtherConfs extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}
