package firesteel.build.system;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.maven.model.Model;
import org.apache.maven.model.io.xpp3.MavenXpp3Reader;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;

/** Starts the user's Maven, and reads and writes its project files. */
public final class Maven {
  private Maven() {}

  public static Program in(Path folder) {
    return new Program("mvn", "--batch-mode", "--no-transfer-progress", "--strict-checksums")
        .in(folder);
  }

  /** A project that builds nothing. */
  public static Model emptyProject(String artifactId) {
    Model project = new Model();
    project.setModelVersion("4.0.0");
    project.setGroupId("firesteel");
    project.setArtifactId(artifactId);
    project.setVersion("0");
    project.setPackaging("pom");
    return project;
  }

  public static Model read(Path folder) throws IOException {
    Path pom = folder.resolve("pom.xml");
    try (InputStream in = Files.newInputStream(pom)) {
      return new MavenXpp3Reader().read(in);
    } catch (XmlPullParserException e) {
      throw new BuildException("cannot read " + pom + ".", e.getMessage(), "correct the file.");
    }
  }

  public static void write(Path folder, Model project) throws IOException {
    writeFile(folder.resolve("pom.xml"), project);
  }

  public static void writeFile(Path pom, Model project) throws IOException {
    try (OutputStream out = Files.newOutputStream(Folders.withParent(pom))) {
      new MavenXpp3Writer().write(out, project);
    }
  }
}
