package firesteel.build.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import firesteel.build.fetch.Release;
import firesteel.build.system.Archives;
import firesteel.build.system.Fingerprint;
import firesteel.build.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The files of a tarball that are the distribution's own and no feature's. */
record OwnFiles(Path root, Release release, Base base) {
  private static final List<String> SHIPPED = List.of("LICENSE", "NOTICE", "examples");

  /** Shipped where the base has no file of the same name. */
  private static final String STAND_INS = "stand-ins";

  String fingerprint() throws IOException {
    Fingerprint fingerprint = new Fingerprint().text(Version.own());
    fingerprint.files(root.resolve(STAND_INS)).files(libraries());
    for (String shipped : SHIPPED) {
      fingerprint.files(root.resolve(shipped));
    }
    return fingerprint.finish();
  }

  /** By their names in a Spark home. Those that must be generated go into the folder. */
  SortedMap<String, Path> gather(Path staging) throws IOException {
    SortedMap<String, Path> files = new TreeMap<>();
    for (String shipped : SHIPPED) {
      for (Path file : Folders.sourceFiles(root.resolve(shipped)).values()) {
        files.put(root.relativize(file).toString(), file);
      }
    }
    Folders.sourceFiles(root.resolve(STAND_INS)).entrySet().stream()
        .filter(file -> !Files.exists(base.home().resolve(file.getKey())))
        .forEach(file -> files.put(file.getKey(), file.getValue()));
    for (var text : texts(files.get("NOTICE")).entrySet()) {
      Path file = Folders.withParent(staging.resolve(text.getKey()));
      files.put(text.getKey(), Files.writeString(file, text.getValue()));
    }
    return files;
  }

  /** The tree of an export has no notice or libraries of its own. */
  private SortedMap<String, String> texts(Path ownNotice) throws IOException {
    SortedMap<String, String> texts = new TreeMap<>();
    texts.put(
        "RELEASE",
        "Firesteel %s, a distribution of Apache Spark\n%s"
            .formatted(Version.own(), official("RELEASE")));
    texts.put("python/pyspark/FIRESTEEL_VERSION", Version.forPip(release.line().spark()) + "\n");
    if (ownNotice != null) {
      texts.put("NOTICE", Files.readString(ownNotice) + "\n----\n\n" + official("NOTICE"));
      texts.put("licenses/LICENSE-spark.txt", official("LICENSE"));
    }
    if (Files.exists(libraries())) {
      texts.put("python/requirements.txt", Libraries.read(libraries()).pins());
    }
    return texts;
  }

  /** The pyspark package has Spark's licence and notice only inside its jars. */
  private String official(String name) throws IOException {
    Path file = base.home().resolve(name);
    if (Files.exists(file)) {
      return new String(Files.readAllBytes(file), UTF_8);
    }
    return Archives.readZip(release.jar("spark-core"), ("META-INF/" + name)::equals)
        .values()
        .stream()
        .map(content -> new String(content, UTF_8))
        .collect(Collectors.joining());
  }

  Path libraries() {
    return root.resolve("requirements/" + release.line().name() + ".in");
  }
}
