package org.apache.spark.sql.pipelines.queryfunction;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.pipelines.graph.IdentifierHelper;
import org.apache.spark.sql.pipelines.graph.QueryContext;
import scala.jdk.javaapi.CollectionConverters;

/** Tells which of a pipeline's datasets, if any, a name or a path in one flow's query means. */
public final class DatasetNames {
  private static final int MAX_NAME_PARTS = 3;

  private final SparkSession spark;
  private final Set<TableIdentifier> datasets;
  private final QueryContext context;
  private final String destination;

  /**
   * @param destination the unquoted name of the dataset that the flow writes
   */
  public DatasetNames(
      SparkSession spark, Set<TableIdentifier> datasets, QueryContext context, String destination) {
    this.spark = spark;
    this.datasets = datasets;
    this.context = context;
    this.destination = destination;
  }

  /** The dataset that {@code spark.table} or a FROM clause means by these name parts. */
  public Optional<TableIdentifier> byName(List<String> parts) {
    if (parts.size() > MAX_NAME_PARTS) {
      return Optional.empty();
    }
    if (parts.size() == 2 && parts.get(1).contains(Path.SEPARATOR)) {
      return byLocation(parts.get(1));
    }
    TableIdentifier given =
        IdentifierHelper.toTableIdentifier(CollectionConverters.asScala(parts).toSeq());
    // A temporary view hides a table of the same name.
    if (datasets.contains(given)) {
      return Optional.of(given);
    }
    TableIdentifier qualified =
        IdentifierHelper.fullyQualifyIdentifier(
            given, context.currentCatalog(), context.currentDatabase());
    if (datasets.contains(qualified)) {
      return Optional.of(qualified);
    }
    if (spark.sessionState().conf().caseSensitiveAnalysis()) {
      return Optional.empty();
    }
    // A view may be named after the outside table that it reads, in another case.
    return inAnyCase(qualified)
        .or(
            () ->
                inAnyCase(given)
                    .filter(view -> !spark.catalog().tableExists(qualified.quotedString())));
  }

  /** The dataset with this name, which may be any text. */
  public Optional<TableIdentifier> byName(String text) {
    try {
      return byName(
          CollectionConverters.asJava(
              spark.sessionState().sqlParser().parseMultipartIdentifier(text)));
    } catch (ParseException notAName) {
      return Optional.empty();
    }
  }

  /**
   * The dataset that a reader's {@code load} means. A file of that name comes first.
   *
   * @param readable the datasets that the reader's format can mean
   */
  public Optional<TableIdentifier> byLoadArgument(
      String argument, Predicate<TableIdentifier> readable) {
    if (argument.contains(Path.SEPARATOR)) {
      return byLocation(argument);
    }
    return byName(argument)
        .filter(this::isAnotherDataset)
        .filter(readable)
        .filter(dataset -> !exists(new Path(argument)));
  }

  /**
   * A dataset with files that this path or glob can match.
   *
   * @param recursive whether the reader takes every file below a folder that it matches
   */
  public Optional<TableIdentifier> byFiles(
      String pattern, boolean recursive, Predicate<TableIdentifier> readable) {
    Path given;
    try {
      given = new Path(pattern);
    } catch (IllegalArgumentException notAPath) {
      return Optional.empty();
    }
    // By database, to ask the catalog once for all of its tables.
    Map<String, List<TableIdentifier>> byDatabase =
        datasets.stream()
            .filter(dataset -> inSessionCatalog(dataset) && isAnotherDataset(dataset))
            .collect(Collectors.groupingBy(dataset -> dataset.database().get()));
    return byDatabase.values().stream()
        .flatMap(tables -> reachedBy(given, tables, recursive))
        .filter(readable)
        .findFirst();
  }

  /** As above, for a name such as {@code parquet.`/some/path`}. */
  Optional<TableIdentifier> byFiles(List<String> parts) {
    return parts.size() == 2 && parts.get(1).contains(Path.SEPARATOR)
        ? byFiles(parts.get(1), false, dataset -> true)
        : Optional.empty();
  }

  /**
   * The dataset behind a stored table that the analyzer reached by itself, such as through a view
   * in the catalog. That is a way for a flow to read its own earlier rows, so its destination does
   * not count.
   */
  Optional<TableIdentifier> byStoredName(List<String> parts) {
    return byName(parts).filter(this::isAnotherDataset);
  }

  static boolean inSessionCatalog(TableIdentifier table) {
    return table.catalog().exists(CatalogManager.SESSION_CATALOG_NAME()::equalsIgnoreCase);
  }

  private Optional<TableIdentifier> inAnyCase(TableIdentifier name) {
    return datasets.stream()
        .filter(dataset -> dataset.table().equalsIgnoreCase(name.table()))
        .filter(dataset -> dataset.quotedString().equalsIgnoreCase(name.quotedString()))
        .findFirst();
  }

  private Optional<TableIdentifier> byLocation(String path) {
    String[] segments = path.split(Path.SEPARATOR, 0);
    String folder = segments.length == 0 ? "" : segments[segments.length - 1];
    return datasets.stream()
        .filter(dataset -> dataset.table().equalsIgnoreCase(folder))
        .filter(dataset -> inSessionCatalog(dataset) && isAnotherDataset(dataset))
        .filter(dataset -> isStoredAt(dataset, new Path(path)))
        .findFirst();
  }

  private Stream<TableIdentifier> reachedBy(
      Path given, List<TableIdentifier> ofOneDatabase, boolean recursive) {
    SessionCatalog catalog = spark.sessionState().catalog();
    TableIdentifier first = ofOneDatabase.get(0);
    if (!catalog.databaseExists(first.database().get())) {
      return Stream.empty();
    }
    Path database = qualify(new Path(catalog.defaultTablePath(first)).getParent());
    String scheme = given.toUri().getScheme();
    if (scheme != null && !scheme.equalsIgnoreCase(database.toUri().getScheme())) {
      return Stream.empty();
    }
    Path pattern = qualify(given);
    if (!rootOf(pattern).equals(rootOf(database))
        || !PathPattern.reaches(pattern, database, recursive)) {
      return Stream.empty();
    }
    boolean keepsCase = spark.sessionState().conf().caseSensitiveAnalysis();
    return ofOneDatabase.stream()
        .filter(
            dataset -> {
              String name = keepsCase ? dataset.table() : dataset.table().toLowerCase(Locale.ROOT);
              return PathPattern.reaches(pattern, new Path(database, name), recursive);
            });
  }

  private static Path rootOf(Path path) {
    return new Path(path, Path.SEPARATOR);
  }

  private boolean isAnotherDataset(TableIdentifier dataset) {
    return !dataset.unquotedString().equals(destination);
  }

  private boolean isStoredAt(TableIdentifier table, Path path) {
    SessionCatalog catalog = spark.sessionState().catalog();
    if (!catalog.databaseExists(table.database().get())) {
      return false;
    }
    URI location = catalog.defaultTablePath(table);
    return qualify(new Path(location)).equals(qualify(path));
  }

  private Path qualify(Path path) {
    return fileSystemOf(path).makeQualified(path);
  }

  private boolean exists(Path path) {
    try {
      return fileSystemOf(path).exists(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FileSystem fileSystemOf(Path path) {
    try {
      return path.getFileSystem(spark.sessionState().newHadoopConf());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
