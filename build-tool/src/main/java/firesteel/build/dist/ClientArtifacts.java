package firesteel.build.dist;

import firesteel.build.fetch.Release;
import firesteel.build.system.Folders;
import firesteel.build.system.Maven;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Exclusion;
import org.apache.maven.model.License;
import org.apache.maven.model.Model;

/**
 * The Scala client and the other jars of ours that it needs, each with a POM.
 *
 * @param home where the tarball will be unpacked when they are written
 */
record ClientArtifacts(Release release, Path home) {
  private static final String GROUP = "org.apache.spark";
  private static final String CLIENT_JARS = "jars/connect-repl";
  private static final String CLIENT = "spark-connect-client-jvm";
  private static final String LOGGING_API = "slf4j-api-*.jar";

  /** The stand-in for {@code Broadcast}, and the jar with the error conditions. */
  private static final List<String> COMPANIONS =
      List.of("spark-connect-broadcast-shim", "spark-common-utils");

  /** By file name. There are none on a line without the client. */
  SortedMap<String, Folders.Writer> writers() {
    SortedMap<String, Folders.Writer> writers = new TreeMap<>();
    if (Files.exists(release.home().resolve(CLIENT_JARS).resolve(release.line().jarName(CLIENT)))) {
      add(writers, CLIENT, pom -> Maven.writeFile(pom, project(CLIENT, clientDependencies())));
      for (String name : COMPANIONS) {
        add(writers, name, pom -> Maven.writeFile(pom, project(name, List.of())));
      }
    }
    return writers;
  }

  private void add(SortedMap<String, Folders.Writer> writers, String name, Folders.Writer pom) {
    writers.put(ours(name).stem() + ".jar", copy -> Folders.copy(jar(name), copy));
    writers.put(ours(name).stem() + ".pom", pom);
  }

  /** What the release itself puts beside the client, at the release's own versions. */
  private List<Coordinates> clientDependencies() throws IOException {
    List<Coordinates> dependencies = new ArrayList<>(Coordinates.neededBy(jar(CLIENT)));
    dependencies.removeAll(Coordinates.containedIn(jar(CLIENT)));
    dependencies.removeIf(each -> !Files.exists(home.resolve("jars/" + each.stem() + ".jar")));
    // The client of Spark 4.0 needs it too, but does not list it.
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(home.resolve("jars"), LOGGING_API)) {
      for (Path jar : jars) {
        dependencies.addAll(Coordinates.containedIn(jar));
      }
    }
    for (String name : COMPANIONS) {
      dependencies.removeIf(each -> each.artifact().equals(ours(name).artifact()));
      dependencies.add(0, ours(name));
    }
    return dependencies.stream().distinct().toList();
  }

  private Model project(String name, List<Coordinates> dependencies) {
    Model project = Maven.emptyProject(ours(name).artifact());
    project.setGroupId(GROUP);
    project.setVersion(ours(name).version());
    project.setPackaging("jar");
    project.setDescription("Part of Firesteel, a distribution of Apache Spark");
    License license = new License();
    license.setName("Apache-2.0");
    project.addLicense(license);
    // The list is complete, and a dependency's own would bring back the official jars.
    Exclusion everything = new Exclusion();
    everything.setGroupId("*");
    everything.setArtifactId("*");
    for (Coordinates each : dependencies) {
      Dependency dependency = new Dependency();
      dependency.setGroupId(each.group());
      dependency.setArtifactId(each.artifact());
      dependency.setVersion(each.version());
      dependency.addExclusion(everything);
      project.addDependency(dependency);
    }
    return project;
  }

  private Coordinates ours(String name) {
    String version = Version.forMaven(release.line().spark());
    return new Coordinates(GROUP, name + "_" + release.line().scalaBinary(), version);
  }

  private Path jar(String name) {
    String file = release.line().jarName(name);
    return home.resolve(name.startsWith("spark-connect") ? CLIENT_JARS : "jars").resolve(file);
  }
}
