package firesteel.build.verify;

import static firesteel.build.verify.TinyBuild.OTHER_JAR;
import static firesteel.build.verify.TinyBuild.SQL_JAR;
import static firesteel.build.verify.TinyBuild.TOP;
import static firesteel.build.verify.TinyBuild.classFrom;
import static firesteel.build.verify.TinyBuild.entry;
import static firesteel.build.verify.TinyBuild.zip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import firesteel.build.system.Archives;
import firesteel.build.system.BuildException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The build is sound, and someone has altered its tarball. */
class TamperingTest {
  private static final String NOT_OURS = " (not as this checkout builds it)";

  private final List<Map.Entry<TarArchiveEntry, byte[]>> members = new ArrayList<>();
  private TinyBuild build;

  @BeforeEach
  void unpack(@TempDir Path folder) throws IOException {
    build = new TinyBuild(folder);
    for (var file : build.built.entrySet()) {
      add(TOP + "/" + file.getKey(), Files.readAllBytes(file.getValue()))
          .setMode(Files.isExecutable(file.getValue()) ? 0755 : 0644);
    }
  }

  @Test
  void packingTheSameFilesAgainIsNoTampering() throws IOException {
    List.of("", TOP + "/", TOP + "/jars/").forEach(name -> add("./" + name, new byte[0]));
    Collections.reverse(members);
    assertThat(unaccounted()).isEmpty();
    assertThat(Tarball.sparkVersion(pack())).isEqualTo("1.2.3");
  }

  @Test
  void anyFlippedBitOfAnyFile() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 120; round++) {
      var member = members.get(random.nextInt(members.size()));
      byte[] content = member.getValue();
      if (content.length > 0) {
        int at = random.nextInt(content.length);
        byte bit = (byte) (1 << random.nextInt(8));
        content[at] ^= bit;
        String name = member.getKey().getName().substring(TOP.length() + 1);
        assertThat(unaccounted())
            .as("byte %d of %s", at, name)
            .isNotEmpty()
            .allMatch(line -> line.contains(" " + name));
        content[at] ^= bit;
      }
    }
  }

  @Test
  void anyRemovedFile() throws IOException {
    for (String name : build.built.keySet()) {
      var removed = members.remove(0);
      assertThat(unaccounted()).singleElement().asString().startsWith("removed " + name);
      members.add(removed);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/jars/extra.jar",
        "/empty/",
        "/bin/run",
        "/./bin/run",
        "/bin/run/",
        "/jars/../../outside",
        "-2/bin/run"
      })
  void anAddedEntry(String name) throws IOException {
    add(TOP + name, new byte[0]);
    assertThat(unaccounted()).singleElement().asString().startsWith("added ");
  }

  @Test
  void aNameCannotForgeALine() throws IOException {
    add(TOP + "/x\nall accounted for", new byte[0]);
    assertThat(unaccounted()).containsExactly("added x\\u000aall accounted for");
  }

  @Test
  void modesAndAttributes() throws IOException {
    header("bin/run").setMode(04755);
    header("RELEASE").setMode(0755);
    header(OTHER_JAR).addPaxHeader("SCHILY.xattr.user.x", "1");
    add(TOP + "/bin/", new byte[0]).setMode(0777);
    assertThat(unaccounted())
        .containsExactlyInAnyOrder(
            "changed bin/run (mode 4755)",
            "changed RELEASE (mode 0755)",
            "changed jars/other.jar (has the attributes [SCHILY.xattr.user.x])",
            "changed bin/ (mode 0777)");
  }

  @ParameterizedTest
  @ValueSource(bytes = {TarConstants.LF_SYMLINK, TarConstants.LF_LINK})
  void aLinkInPlaceOfAFile(byte type) throws IOException {
    members.removeIf(member -> member.getKey().getName().endsWith("bin/run"));
    var link = new TarArchiveEntry(TOP + "/bin/run", type);
    link.setLinkName("other");
    members.add(Map.entry(link, new byte[0]));
    assertThat(unaccounted()).containsExactly("changed bin/run (a link to other)");
  }

  @Test
  void entriesOfAnotherJar() throws IOException {
    replace(OTHER_JAR, zip(List.of(entry("A.class", "x"), entry("C.class", "c"))));
    assertThat(unaccounted())
        .containsExactly(
            "changed jars/other.jar!/A.class",
            "removed jars/other.jar!/B.class",
            "added jars/other.jar!/C.class");
  }

  @Test
  void whatPosesAsAFeatures() throws IOException {
    replace("python/pyspark/worker.py", "official".getBytes(UTF_8));
    editSqlJar(
        entries -> {
          entries.removeIf(entry -> entry.getKey().equals("sql/Plan.class"));
          entries.add(entry("sql/Plan.class", "altered"));
          entries.add(Map.entry("sql/red/Helper$2.class", classFrom("Rule.java")));
        });
    assertThat(unaccounted())
        .containsExactlyInAnyOrder(
            "changed python/pyspark/worker.py" + NOT_OURS,
            "changed jars/sql.jar!/sql/Plan.class" + NOT_OURS,
            "added jars/sql.jar!/sql/red/Helper$2.class");
  }

  @Test
  void aCompressionMethodThatJarsDoNotHave() throws IOException {
    byte[] jar = Files.readAllBytes(build.built.get(OTHER_JAR));
    int methodOfFirstEntry = new String(jar, ISO_8859_1).indexOf("PK\1\2") + 10;
    jar[methodOfFirstEntry] = (byte) ZipMethod.ZSTD.getCode();
    replace(OTHER_JAR, jar);
    assertThat(unaccounted()).containsExactly("changed jars/other.jar!/A.class");
  }

  @Test
  void twoJarEntriesOfOneName() throws IOException {
    editSqlJar(entries -> entries.add(0, entry("sql/K", "first")));
    assertThat(unaccounted())
        .containsExactly("added jars/sql.jar!/sql/K (a second entry of this name)");
  }

  @ParameterizedTest
  @ValueSource(strings = {SQL_JAR, OTHER_JAR, "jars/new.jar"})
  void bytesOutsideAJarsEntries(String jar) throws IOException {
    byte[] content = Files.readAllBytes(build.built.get(jar));
    replace(jar, Arrays.copyOf(content, content.length + 1));
    assertThat(unaccounted()).containsExactly("changed " + jar + " (bytes outside its entries)");
  }

  @Test
  void aSecondArchiveAfterTheFirst() throws IOException {
    Path tarball = pack();
    Files.write(tarball, Files.readAllBytes(pack()), StandardOpenOption.APPEND);
    assertThat(build.unaccounted(tarball))
        .containsExactly("added " + TOP + "/ (data after the archive's end)");
  }

  @Test
  void aTarballOfAnyOtherLength() throws IOException {
    byte[] whole = Files.readAllBytes(pack());
    for (int length = whole.length + 1; length >= 0; length -= 29) {
      Path tarball = build.file(Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> build.verify(tarball))
          .isInstanceOf(BuildException.class)
          .hasMessageContainingAll("cannot read " + tarball, "cut short");
    }
  }

  @Test
  void whatIsNoFiresteelTarball() throws IOException {
    Path text = build.file("<html>Not found</html>");
    assertThatThrownBy(() -> Tarball.sparkVersion(text)).hasMessageContaining("another kind");
    assertThatThrownBy(() -> Tarball.sparkVersion(text.getParent()))
        .hasMessageContaining("not a plain file");
    assertThatThrownBy(() -> Tarball.sparkVersion(text.resolveSibling("absent")))
        .hasMessageContaining("no such file");
    members.clear();
    add("spark-1.2.3-bin/RELEASE", new byte[0]);
    assertThatThrownBy(() -> Tarball.sparkVersion(pack())).hasMessageContaining("no top folder");
  }

  private TarArchiveEntry add(String name, byte[] content) {
    var header = new TarArchiveEntry(name);
    members.add(Map.entry(header, content));
    return header;
  }

  private TarArchiveEntry header(String name) {
    return members.get(build.built.headMap(name).size()).getKey();
  }

  private void replace(String name, byte[] content) {
    members.set(build.built.headMap(name).size(), Map.entry(header(name), content));
  }

  private void editSqlJar(Consumer<List<Map.Entry<String, byte[]>>> edit) throws IOException {
    var entries = new ArrayList<>(Archives.readZip(build.built.get(SQL_JAR), n -> true).entrySet());
    edit.accept(entries);
    replace(SQL_JAR, zip(entries));
  }

  private List<String> unaccounted() throws IOException {
    return build.unaccounted(pack());
  }

  private Path pack() throws IOException {
    Path tarball = build.file("");
    try (var tar =
        new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(tarball)))) {
      for (var member : members) {
        member.getKey().setSize(member.getValue().length);
        tar.putArchiveEntry(member.getKey());
        tar.write(member.getValue());
        tar.closeArchiveEntry();
      }
    }
    return tarball;
  }
}
