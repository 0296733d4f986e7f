package org.apache.spark.sql.pipelines.queryfunction;

import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.pipelines.graph.Table;
import scala.jdk.javaapi.CollectionConverters;
import scala.util.Try;

/** The formats of tables, sinks and sources. */
public final class Formats {
  private Formats() {}

  public static String of(Table table, SQLConf conf) {
    return table.format().isDefined()
        ? table.format().get()
        : CollectionConverters.asJava(table.properties())
            .getOrDefault(TableCatalog.PROP_PROVIDER, conf.defaultDataSourceName());
  }

  /** An unknown format is left for the run to report. */
  public static boolean isFileFormat(String format, SQLConf conf) {
    Try<Class<?>> source = Try.apply(() -> DataSource.lookupDataSource(format, conf));
    return source.isSuccess()
        && (FileFormat.class.isAssignableFrom(source.get())
            || FileDataSourceV2.class.isAssignableFrom(source.get()));
  }
}
