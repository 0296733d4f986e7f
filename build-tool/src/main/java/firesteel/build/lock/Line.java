package firesteel.build.lock;

import java.util.SortedMap;

/**
 * A Spark minor version, and the release of it that Firesteel is built from.
 *
 * @param sources source jars, by their module's path in Spark's repository
 * @param testKits the jars with Spark's own test suites and their base classes
 * @param protoc the protobuf compiler, by platform
 */
public record Line(
    String name,
    String spark,
    String commit,
    String scala,
    Artifact release,
    SortedMap<String, Artifact> sources,
    SortedMap<String, Artifact> testKits,
    SortedMap<String, Artifact> protoc) {

  /** The file name of one of the release's own jars, such as that of {@code spark-sql}. */
  public String jarName(String artifact) {
    return "%s_%s-%s.jar".formatted(artifact, scala.substring(0, scala.lastIndexOf('.')), spark);
  }
}
