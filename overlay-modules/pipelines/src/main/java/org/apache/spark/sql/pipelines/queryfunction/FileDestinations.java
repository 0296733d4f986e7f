package org.apache.spark.sql.pipelines.queryfunction;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.streaming.sinks.FileStreamSink;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.pipelines.graph.DataflowGraph;
import org.apache.spark.sql.pipelines.graph.Flow;
import org.apache.spark.sql.pipelines.graph.FlowSystemMetadata;
import org.apache.spark.sql.pipelines.graph.PipelineUpdateContext;
import org.apache.spark.sql.pipelines.graph.Sink;
import org.apache.spark.sql.pipelines.graph.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Refuses a run that would lose rows in a streaming table or sink of plain files. Such a folder has
 * one log of batch numbers, and {@link FileStreamSink} silently skips a batch whose number is in
 * it. So the log must be that of exactly one flow's checkpoint.
 */
public final class FileDestinations {
  private static final long NO_BATCH = -1;

  private final PipelineUpdateContext update;
  private final DataflowGraph graph;
  private final SQLConf conf;
  private final Configuration hadoopConf;

  private FileDestinations(PipelineUpdateContext update) {
    this.update = update;
    this.graph = update.unresolvedGraph();
    this.conf = update.spark().sessionState().conf();
    this.hadoopConf = update.spark().sessionState().newHadoopConf();
  }

  /** Reads only; the graph need not be resolved. */
  public static void check(PipelineUpdateContext update) throws AnalysisException, IOException {
    FileDestinations destinations = new FileDestinations(update);
    for (Table table : CollectionConverters.asJava(update.unresolvedGraph().tables())) {
      if (table.isStreamingTable()
          && DatasetNames.inSessionCatalog(table.identifier())
          && RefreshSelection.writes(update, table)) {
        destinations.checkTable(table);
      }
    }
    if (RefreshSelection.writesSinks(update)) {
      destinations.checkSinks();
    }
  }

  private void checkTable(Table table) throws AnalysisException, IOException {
    List<Flow> flows = flowsTo(table.identifier());
    SessionCatalog catalog = update.spark().sessionState().catalog();
    Optional<CatalogTable> stored =
        catalog.tableExists(table.identifier())
            ? Optional.of(catalog.getTableMetadata(table.identifier()))
            : Optional.empty();
    if (flows.isEmpty() || !Formats.isFileFormat(Formats.of(table, conf), conf)) {
      return;
    }
    requireOneFlow(table.displayName(), flows);
    if (RefreshSelection.resets(update, table)) {
      return;
    }
    Flow flow = flows.get(0);
    long written =
        stored.isPresent() && stored.get().storage().locationUri().isDefined()
            ? lastBatchWritten(new Path(stored.get().location()))
            : NO_BATCH;
    if (written > lastBatch(flow, "offsets") || written < lastBatch(flow, "commits")) {
      throw QueryFunctionErrors.tableOutOfStep(table.displayName(), flow.displayName());
    }
  }

  private void checkSinks() throws AnalysisException, IOException {
    Map<Path, List<Flow>> writers = new HashMap<>();
    for (Sink sink : CollectionConverters.asJava(graph.sinks())) {
      String option =
          new CaseInsensitiveStringMap(CollectionConverters.asJava(sink.options())).get("path");
      List<Flow> own = flowsTo(sink.identifier());
      if (option == null || own.isEmpty() || !Formats.isFileFormat(sink.format(), conf)) {
        continue;
      }
      Path given = new Path(option);
      Path folder = given.getFileSystem(hadoopConf).makeQualified(given);
      List<Flow> flows = writers.computeIfAbsent(folder, first -> new ArrayList<>());
      flows.addAll(own);
      requireOneFlow(sink.displayName(), flows);
      Flow flow = flows.get(0);
      long begun = RefreshSelection.resetsSinks(update) ? NO_BATCH : lastBatch(flow, "offsets");
      if (lastBatchWritten(folder) > begun) {
        throw QueryFunctionErrors.sinkOutOfStep(sink.displayName(), flow.displayName(), option);
      }
    }
  }

  private static void requireOneFlow(String destination, List<Flow> flows)
      throws AnalysisException {
    if (flows.size() > 1) {
      throw QueryFunctionErrors.severalFlows(
          destination, flows.stream().map(Flow::displayName).toList());
    }
  }

  private List<Flow> flowsTo(TableIdentifier destination) {
    return graph.flowsTo().contains(destination)
        ? CollectionConverters.asJava(graph.flowsTo().apply(destination))
        : List.of();
  }

  private long lastBatchWritten(Path folder) throws IOException {
    return lastBatchIn(new Path(folder, FileStreamSink.metadataDir()));
  }

  private long lastBatch(Flow flow, String checkpointLog) throws IOException {
    String checkpoint = new FlowSystemMetadata(update, flow, graph).latestCheckpointLocation();
    return lastBatchIn(new Path(checkpoint, checkpointLog));
  }

  private long lastBatchIn(Path log) throws IOException {
    FileSystem files = log.getFileSystem(hadoopConf);
    if (!files.exists(log)) {
      return NO_BATCH;
    }
    return Arrays.stream(files.listStatus(log))
        .map(file -> file.getPath().getName().replace(".compact", ""))
        .filter(name -> name.matches("\\d+"))
        .mapToLong(Long::parseLong)
        .max()
        .orElse(NO_BATCH);
  }
}
