package org.apache.spark.firesteel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which build this is, spelled as its wheel's version. */
public final class FiresteelVersion {
  public static final String KEY = "spark.firesteel.version";
  public static final String VERSION = read();

  /** What a build that gives no version must be. */
  static final String UNNAMED = "stock Spark or firesteel.1";

  private static final Logger LOG = LoggerFactory.getLogger(FiresteelVersion.class);

  private FiresteelVersion() {}

  /**
   * Puts the version into a driver's settings, where the UI and the executors find it. Another
   * value is no error: a DStream's checkpoint brings the settings of the release that wrote it.
   */
  public static void announce(SparkConf conf) {
    String given = conf.get(KEY, VERSION);
    if (!given.equals(VERSION)) {
      LOG.warn("{} is read-only. The value {} is ignored.", KEY, given);
    }
    conf.set(KEY, VERSION);
    LOG.info("Running Firesteel version {}", VERSION);
  }

  private static String read() {
    try {
      return IOUtils.toString(FiresteelVersion.class.getResource("version.txt"), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
