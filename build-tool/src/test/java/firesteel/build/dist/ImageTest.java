package firesteel.build.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import firesteel.build.system.Archives;
import firesteel.build.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageTest {
  private static final String MANIFEST = "META-INF/MANIFEST.MF";

  @TempDir Path folder;
  private Path officialJar;
  private Image image;

  @BeforeEach
  void makeARelease() throws IOException {
    officialJar = zip("release/jars/sql.jar", Map.of(MANIFEST, "official", "A", "a", "B", "b"));
    zip("release/python/lib/pyspark.zip", Map.of("pyspark/worker.py", "official"));
    Path script = Folders.withParent(folder.resolve("release/bin/run"));
    assertThat(Files.createFile(script).toFile().setExecutable(true)).isTrue();
    image = new Image(folder.resolve("release"));
  }

  @Test
  void laysEntriesOverAnOfficialJar() throws IOException {
    image.add(
        "jars/sql.jar", zip("ours.jar", Map.of(MANIFEST, "ours", "B", "patched", "C", "new")));
    assertThat(entries(unpacked().resolve("jars/sql.jar")))
        .isEqualTo(Map.of(MANIFEST, "official", "A", "a", "B", "patched", "C", "new"));
    assertThat(entries(officialJar)).containsEntry("B", "b");
  }

  @Test
  void aModuleWithNoClassesChangesNothing() throws IOException {
    Path empty = zip("empty.jar", Map.of(MANIFEST, "ours"));
    image.add("jars/sql.jar", empty);
    image.add("jars/new.jar", empty);
    Path home = unpacked();
    assertThat(home.resolve("jars/sql.jar")).hasSameBinaryContentAs(officialJar);
    assertThat(home.resolve("jars/new.jar")).doesNotExist();
    assertThat(home.resolve("bin/run")).isExecutable();
  }

  @Test
  void pythonGoesToTheDriverAndToTheWorkers() throws IOException {
    image.add("python/pyspark/worker.py", Files.writeString(folder.resolve("ours.py"), "ours"));
    Path home = unpacked();
    assertThat(home.resolve("python/pyspark/worker.py")).hasContent("ours");
    assertThat(entries(home.resolve("python/lib/pyspark.zip")))
        .isEqualTo(Map.of("pyspark/worker.py", "ours"));
  }

  private Path unpacked() throws IOException {
    Path tarball = folder.resolve("home.tgz");
    Archives.writeTarball(tarball, "top", image.finish(folder.resolve("staging")));
    Archives.unpackTarball(tarball, folder.resolve("home"), Optional::of);
    return folder.resolve("home");
  }

  private Path zip(String name, Map<String, String> entries) throws IOException {
    Path file = Folders.withParent(folder.resolve(name));
    try (var out = new ZipOutputStream(Files.newOutputStream(file))) {
      for (var entry : entries.entrySet()) {
        out.putNextEntry(new ZipEntry(entry.getKey()));
        out.write(entry.getValue().getBytes(UTF_8));
      }
    }
    return file;
  }

  private static Map<String, String> entries(Path zip) throws IOException {
    Map<String, String> texts = new TreeMap<>();
    Archives.readZip(zip, name -> true)
        .forEach((name, bytes) -> texts.put(name, new String(bytes, UTF_8)));
    return texts;
  }
}
