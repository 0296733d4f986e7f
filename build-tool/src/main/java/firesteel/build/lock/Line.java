package firesteel.build.lock;

import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * A Spark minor version, and the release of it that Firesteel is built from.
 *
 * @param jars the official jars that the pyspark package of the release leaves out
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
    SortedMap<String, Artifact> jars,
    SortedMap<String, Artifact> sources,
    SortedMap<String, Artifact> testKits,
    SortedMap<String, Artifact> protoc) {

  /** The file name of one of the release's own jars, such as that of {@code spark-sql}. */
  public String jarName(String artifact) {
    return "%s_%s-%s.jar".formatted(artifact, scalaBinary(), spark);
  }

  /** Its Maven artifacts without their versions, such as {@code spark-sql:sources}. */
  public List<String> artifactKinds() {
    return Stream.of(sources, testKits, protoc)
        .flatMap(group -> group.values().stream())
        .map(artifact -> artifact.coordinates().replaceFirst("[^:]+:([^_:]+).*:", "$1:"))
        .toList();
  }

  public String scalaBinary() {
    return minorOf(scala);
  }

  /** The folder of Spark Connect's modules in the repository of a line. */
  public static String connectPath(String line) {
    return new LineRange("3").contains(line) ? "connector/connect" : "sql/connect";
  }

  /** 4.1 for 4.1.2. */
  public static String minorOf(String version) {
    return version.substring(0, version.lastIndexOf('.'));
  }
}
