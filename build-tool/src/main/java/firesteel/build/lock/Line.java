package firesteel.build.lock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
    return "%s_%s-%s.jar".formatted(artifact, scalaBinary(), spark);
  }

  /** The keys of its Maven artifacts in the lock. */
  public List<String> artifactKeys() {
    List<String> keys = new ArrayList<>();
    sources.keySet().forEach(path -> keys.add("sources.\"" + path + "\""));
    testKits.keySet().forEach(kit -> keys.add("test-kits." + kit));
    protoc.keySet().forEach(platform -> keys.add("protoc." + platform));
    return keys;
  }

  public String scalaBinary() {
    return minorOf(scala);
  }

  /** Whether a folder such as spark-4, spark-4.1 or spark-4.1+ holds shims of this line. */
  public boolean usesShims(String folder) {
    if (folder.matches("spark-\\d+(\\.\\d+)?\\+")) {
      String first = folder.substring("spark-".length(), folder.length() - 1);
      return Arrays.compare(numbers(name), numbers(first)) >= 0;
    }
    return ("spark-" + name + ".").startsWith(folder + ".");
  }

  /** 4.1 for 4.1.2. */
  public static String minorOf(String version) {
    return version.substring(0, version.lastIndexOf('.'));
  }

  private static int[] numbers(String version) {
    return Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
  }
}
