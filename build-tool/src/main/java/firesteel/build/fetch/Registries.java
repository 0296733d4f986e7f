package firesteel.build.fetch;

import firesteel.build.lock.Artifact;
import firesteel.build.system.BuildException;
import firesteel.build.system.Maven;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.model.Build;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Downloads through Maven and pip, so that the user's mirrors, proxies and credentials apply. */
public final class Registries implements Downloads.Fetcher {
  private static final List<String> MAVEN_PARTS =
      List.of("groupId", "artifactId", "version", "type", "classifier");
  private static final Pattern HASH_THAT_PIP_GOT = Pattern.compile("Got\\s+(\\p{XDigit}{64})");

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

  private static List<Artifact> from(Artifact.Registry registry, List<Artifact> artifacts) {
    return artifacts.stream().filter(artifact -> artifact.registry() == registry).toList();
  }

  private static void fetchWithMaven(List<Artifact> artifacts, Path folder) throws IOException {
    Maven.write(folder, projectThatCopies(artifacts));
    Program.Result result =
        Maven.in(folder)
            .with("--quiet", "--update-snapshots", "dependency:copy", "-DoutputDirectory=.")
            .capture();
    if (!result.succeeded()) {
      String reason =
          result
              .output()
              .lines()
              .filter(line -> line.contains("ERROR"))
              .findFirst()
              .orElse(result.complaint());
      throw failed(artifacts, "Maven", reason);
    }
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
    Path requirement = folder.resolve("requirement.txt");
    Files.writeString(requirement, artifact.coordinates() + " --hash=sha256:" + artifact.sha256());
    Program.Result result =
        PythonEnvironment.pip(python.interpreter(), "download", requirement)
            .with("--no-binary=:all:", "--no-build-isolation", "--dest", folder)
            .capture();
    if (!result.succeeded()) {
      Matcher hash = HASH_THAT_PIP_GOT.matcher(result.errors());
      throw hash.find()
          ? Downloads.wrongHash(artifact, hash.group(1))
          : failed(List.of(artifact), "pip", result.complaint());
    }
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
