package firesteel.compare;

import com.fasterxml.jackson.core.JsonParseException;
import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.deploy.history.EventLogFileReader;
import org.apache.spark.scheduler.ReplayListenerBus;
import org.apache.spark.util.Utils;
import scala.Option;

/** Reads event logs as the history server does: single or rolling, compressed, or unfinished. */
final class EventLogs {
  private static final String SPARKS_CODECS =
      ".*\\.(lz4|lzf|snappy|zstd)(\\.inprogress|\\.compact)?";

  private EventLogs() {}

  static boolean isEmpty(java.nio.file.Path folder) throws IOException {
    return PathUtils.isEmptyDirectory(folder);
  }

  /**
   * Takes the path or URL of one log, of a folder of them, or of the zip that a history server
   * offers. The earliest application comes first. One bad file among several gets a warning.
   */
  static List<Application> read(String location) {
    if (location.isBlank()) {
      throw new CompareException("the event log's path is empty.");
    }
    SparkConf conf = new SparkConf();
    Utils.loadDefaultSparkProperties(conf, null); // They may hold a store's credentials.
    Path path =
        location.matches("\\w+:/.*") ? new Path(location) : new Path(new File(location).toURI());
    List<Application> applications = new ArrayList<>();
    List<EventLogFileReader> logs;
    try {
      logs = logsAt(path, SparkHadoopUtil.get().newConfiguration(conf));
    } catch (IOException | IllegalArgumentException e) {
      throw new CompareException("cannot read " + location + ": " + e.getMessage());
    }
    for (EventLogFileReader log : logs) {
      try {
        applications.add(replay(log));
      } catch (CompareException | IOException | IllegalArgumentException e) {
        String problem = "cannot read " + log.rootPath() + ": " + e.getMessage();
        if (logs.size() == 1) {
          throw new CompareException(problem);
        }
        System.err.println("warning: " + problem);
      }
    }
    if (applications.isEmpty()) {
      throw new CompareException("there is no event log in " + location + ".");
    }
    applications.sort(Comparator.comparingLong(application -> application.span().start()));
    return applications;
  }

  private static List<EventLogFileReader> logsAt(Path path, Configuration conf) throws IOException {
    FileSystem files = path.getFileSystem(conf);
    FileStatus named = files.getFileStatus(path);
    if (named.isFile() && path.getName().endsWith(".zip")) {
      File folder = Utils.createTempDir(); // Spark deletes it at exit.
      FileUtil.unZip(files.open(path), folder);
      return logsAt(new Path(folder.toURI()), conf);
    }
    boolean isFolderOfLogs =
        named.isDirectory() && EventLogFileReader.apply(files, named).isEmpty();
    List<EventLogFileReader> logs = new ArrayList<>();
    for (FileStatus log : isFolderOfLogs ? files.listStatus(path) : new FileStatus[] {named}) {
      Option<EventLogFileReader> reader = EventLogFileReader.apply(files, log);
      if (reader.isDefined()) {
        logs.add(reader.get());
      }
    }
    return logs;
  }

  private static Application replay(EventLogFileReader log) throws IOException {
    ApplicationListener listener = new ApplicationListener();
    ReplayListenerBus bus = new ReplayListenerBus();
    bus.addListener(listener);
    var parts = log.listEventLogFiles().iterator();
    while (parts.hasNext()) {
      Path part = parts.next().getPath();
      boolean mayBeCut = !log.completed() && !parts.hasNext();
      try (InputStream events =
          new BufferedInputStream(withoutMark(open(part, log.fileSystem())))) {
        events.mark(1);
        if (events.read() != '{') {
          throw new CompareException("it is no event log, as it does not start with an event.");
        }
        events.reset();
        if (!bus.replay(events, part.toString(), mayBeCut, line -> !line.isBlank()) && !mayBeCut) {
          throw new CompareException("it is damaged, at the line that is named above.");
        }
      } catch (JsonParseException e) {
        throw new CompareException("it is damaged: " + e.getOriginalMessage());
      }
    }
    return listener
        .application()
        .orElseThrow(() -> new CompareException("it lacks the start of an application."));
  }

  /** Spark takes any extension for a codec's name, but a saved log may end in .json or .gz. */
  private static InputStream open(Path part, FileSystem files) throws IOException {
    if (part.getName().matches(SPARKS_CODECS)) {
      return EventLogFileReader.openEventLog(part, files);
    }
    CompressionCodec codec = new CompressionCodecFactory(files.getConf()).getCodec(part);
    return codec == null ? files.open(part) : codec.createInputStream(files.open(part));
  }

  @SuppressWarnings("deprecation") // The commons-io of Spark 3.4 has no builder.
  private static InputStream withoutMark(InputStream text) throws IOException {
    return new BOMInputStream(text);
  }
}
