package firesteel.build.verify;

import static firesteel.build.verify.TinyBuild.OTHER_JAR;
import static firesteel.build.verify.TinyBuild.SQL_JAR;
import static firesteel.build.verify.TinyBuild.classFrom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import firesteel.build.system.Archives;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball is what the build wrote, so it is the build that is on trial. */
class AccountingTest {
  private static final String UNEXPLAINED = " (built so, but from no feature's source)";

  @TempDir Path folder;
  private TinyBuild build;

  @BeforeEach
  void build() throws IOException {
    build = new TinyBuild(folder);
  }

  @Test
  void listsEachDifferenceWithItsFeatures() throws IOException {
    assertThat(build.verify(build.tarball()).listing("1.2.3"))
        .isEqualTo(
            """
            blue  added    jars/new.jar
            blue  added    jars/new.jar!/META-INF/MANIFEST.MF
            blue  added    jars/new.jar!/proto/Request.class
            blue  added    python/pyspark/base_pb2.pyi

            blue,red  changed  jars/sql.jar!/sql/Plan.class

            distribution  changed  RELEASE

            red  added    jars/sql.jar!/sql/red/Helper$1.class
            red  changed  python/lib/pyspark.zip!/pyspark/worker.py
            red  changed  python/pyspark/worker.py

            9 differences from Spark 1.2.3, all accounted for.
            """);
  }

  @Test
  void whatIsUnaccountedForComesLast() throws IOException {
    build.built.remove("bin/run");
    assertThat(build.verify(build.tarball()).listing("1.2.3"))
        .endsWith(
            "\n\nUNACCOUNTED  removed  bin/run "
                + UNEXPLAINED
                + "\n\n10 differences from Spark 1.2.3, 1 not accounted for.\n");
  }

  @Test
  void aClassNeedsASourceThatAFeatureShips() throws IOException {
    build.write("overlay-modules/sql/src/test/java/sql/red/Suite.java", "");
    build.write("overlay-modules/sql/src/main/java/sql/green/Stray.java", "");
    build.layOver(SQL_JAR, "sql/red/Suite.class", classFrom("Suite.java"));
    build.layOver(SQL_JAR, "sql/green/Stray.class", classFrom("Stray.java"));
    build.layOver(OTHER_JAR, "A.class", classFrom("Plan.scala"));
    assertThat(build.unaccounted(build.tarball()))
        .containsExactlyInAnyOrder(
            "added jars/sql.jar!/sql/red/Suite.class" + UNEXPLAINED,
            "added jars/sql.jar!/sql/green/Stray.class" + UNEXPLAINED,
            "changed jars/other.jar!/A.class" + UNEXPLAINED);
  }

  @Test
  void aPatchOfNoFeatureCannotHideBehindAnother() throws IOException {
    build.patch("green", "python/pyspark/worker.py", "patched twice");
    assertThat(build.unaccounted(build.tarball()))
        .containsExactlyInAnyOrder(
            "changed python/pyspark/worker.py" + UNEXPLAINED,
            "changed python/lib/pyspark.zip!/pyspark/worker.py" + UNEXPLAINED);
  }

  @Test
  void theUnpackedReleaseMustBeTheDownload() throws IOException {
    Path home = folder.resolve("home");
    Path download = folder.resolve("pyspark.tar.gz");
    Path script = build.write("home/bin/run", "official");
    Archives.writeTarball(download, "pyspark", new TreeMap<>(Map.of("deps/bin/run", script)));
    assertThat(OfficialFiles.checked(home, download, Map.of())).containsOnlyKeys("bin/run");

    Files.writeString(script, "altered");
    build.write("home/jars/extra.jar", "");
    assertThatThrownBy(() -> OfficialFiles.checked(home, download, Map.of()))
        .hasMessageContainingAll("no longer the official release", "bin/run", "jars/extra.jar");
    Files.delete(script);
    assertThatThrownBy(() -> OfficialFiles.checked(home, download, Map.of()))
        .hasMessageContaining("bin/run");
  }
}
