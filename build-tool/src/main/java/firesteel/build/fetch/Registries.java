package firesteel.build.fetch;

import firesteel.build.lock.Artifact;
import firesteel.build.system.BuildException;
import firesteel.build.system.Maven;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.maven.model.Build;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Downloads through Maven and pip, so that the user's mirrors, proxies and credentials apply. */
public final class Registries implements Downloads.Fetcher {
  private static final List<String> MAVEN_PARTS =
      List.of("groupId", "artifactId", "version", "type", "classifier");
  private static final Pattern HASH_THAT_PIP_GOT = Pattern.compile("Got\\s+(\\p{XDigit}{64})");
  private static final Pattern OTHER_VERSIONS_ONLY = Pattern.compile("\\(from versions: \\d");

  private final PythonEnvironment python;

  public Registries(PythonEnvironment python) {
    this.python = python;
  }

  @Override
  public void fetch(List<Artifact> artifacts, Path folder) throws IOException {
    List<Artifact> fromMaven = from(Artifact.Registry.MAVEN, artifacts);
    if (!fromMaven.isEmpty()) {
      fetchWithMaven(fromMaven, folder);
    }
    for (Artifact artifact : from(Artifact.Registry.PYPI, artifacts)) {
      fetchWithPip(artifact, folder);
    }
  }

  /**
   * Fetches artifacts whose hashes are not known yet. One that the registry says it does not have
   * is left out; any other failure is an error, lest a broken network pass for a missing file.
   */
  void fetchPublished(List<Artifact> artifacts, Path folder) throws IOException {
    List<Artifact> wanted = new ArrayList<>(from(Artifact.Registry.MAVEN, artifacts));
    while (!wanted.isEmpty()) {
      Optional<String> complaint = tryMaven(wanted, folder);
      if (complaint.isEmpty()) {
        break;
      }
      if (!wanted.removeIf(artifact -> isCalledMissing(artifact, complaint.get()))) {
        throw failed(wanted, "Maven", complaint.get());
      }
    }
    for (Artifact artifact : from(Artifact.Registry.PYPI, artifacts)) {
      Program.Result result = pipDownload(artifact.coordinates(), folder).capture();
      if (!result.succeeded() && !OTHER_VERSIONS_ONLY.matcher(result.errors()).find()) {
        throw failed(List.of(artifact), "pip", result.complaint());
      }
    }
  }

  private static List<Artifact> from(Artifact.Registry registry, List<Artifact> artifacts) {
    return artifacts.stream().filter(artifact -> artifact.registry() == registry).toList();
  }

  private static void fetchWithMaven(List<Artifact> artifacts, Path folder) throws IOException {
    Optional<String> complaint = tryMaven(artifacts, folder);
    if (complaint.isPresent()) {
      throw failed(artifacts, "Maven", complaint.get());
    }
  }

  /** Returns what Maven complained of, if it failed. */
  private static Optional<String> tryMaven(List<Artifact> artifacts, Path folder)
      throws IOException {
    Maven.write(folder, projectThatCopies(artifacts));
    Program.Result result =
        Maven.in(folder)
            .with("--quiet", "--update-snapshots", "dependency:copy", "-DoutputDirectory=.")
            .capture();
    if (result.succeeded()) {
      return Optional.empty();
    }
    Stream<String> errors = result.output().lines().filter(line -> line.contains("ERROR"));
    return Optional.of(errors.findFirst().orElse(result.complaint()));
  }

  /** Maven names an artifact with the version last. */
  private static boolean isCalledMissing(Artifact artifact, String complaint) {
    String name = artifact.coordinates().replaceFirst("(.*:.*):(.*):(.*):(.*)", "$1:$3:$4:$2");
    return complaint.contains("Could not find artifact " + name.replace("::", ":") + " ");
  }

  private static Model projectThatCopies(List<Artifact> artifacts) {
    Xpp3Dom configuration = new Xpp3Dom("configuration");
    Xpp3Dom items = addChild(configuration, "artifactItems");
    for (Artifact artifact : artifacts) {
      Xpp3Dom item = addChild(items, "artifactItem");
      String[] parts = artifact.coordinates().split(":", -1);
      for (int i = 0; i < parts.length; i++) {
        addChild(item, MAVEN_PARTS.get(i)).setValue(parts[i]);
      }
    }
    Plugin plugin = new Plugin();
    plugin.setArtifactId("maven-dependency-plugin");
    plugin.setVersion("3.8.1");
    plugin.setConfiguration(configuration);
    Model project = Maven.emptyProject("downloads");
    project.setBuild(new Build());
    project.getBuild().addPlugin(plugin);
    return project;
  }

  private static Xpp3Dom addChild(Xpp3Dom parent, String name) {
    Xpp3Dom child = new Xpp3Dom(name);
    parent.addChild(child);
    return child;
  }

  private void fetchWithPip(Artifact artifact, Path folder) throws IOException {
    // pip runs a source package's setup.py, so it has to check the hash itself before that.
    String requirement = artifact.coordinates() + " --hash=sha256:" + artifact.sha256();
    Program.Result result = pipDownload(requirement, folder).with("--require-hashes").capture();
    if (!result.succeeded()) {
      Matcher hash = HASH_THAT_PIP_GOT.matcher(result.errors());
      throw hash.find()
          ? Downloads.wrongHash(artifact, hash.group(1))
          : failed(List.of(artifact), "pip", result.complaint());
    }
  }

  private Program pipDownload(String requirement, Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("requirement.txt"), requirement);
    return PythonEnvironment.pip(python.interpreter(), "download", file)
        .with("--no-binary=:all:", "--no-build-isolation", "--dest", folder);
  }

  private static BuildException failed(List<Artifact> artifacts, String program, String reason) {
    List<String> names = artifacts.stream().map(Artifact::fileName).toList();
    return new BuildException(
        "cannot download " + String.join(", ", names) + ".",
        program + " says: " + reason,
        "check the network, %s's settings and the coordinates in upstream.lock, and run again."
            .formatted(program));
  }
}
