package org.apache.spark.firesteel

import org.apache.spark.SparkConf
import org.apache.spark.internal.config.ConfigEntry
import org.apache.spark.sql.internal.SQLConf

private[spark] object VersionConf {
  val Version: ConfigEntry[String] =
    SQLConf
      .buildStaticConf(FiresteelVersion.KEY)
      .doc("The release of Firesteel, after that of Spark. It cannot be set.")
      .version("4.1.3")
      .stringConf
      .createWithDefault(FiresteelVersion.VERSION)

  /** The options of a context's first session can set any other static setting. */
  def pin(shared: SparkConf): Unit = shared.set(Version.key, FiresteelVersion.VERSION)
}
