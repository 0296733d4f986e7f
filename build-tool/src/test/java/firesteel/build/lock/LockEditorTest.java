package firesteel.build.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockEditorTest {
  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void changesValuesAndDropsTablesAndKeepsTheRest(String lineEnd, @TempDir Path folder)
      throws IOException {
    String text = "\uFEFF" + Files.readString(Path.of("../upstream.lock")).replace("\n", lineEnd);
    Path lock = Files.writeString(folder.resolve("lock"), text);
    Line old = Lock.read(lock).lines().values().iterator().next();
    String commit = "0".repeat(40);
    Path copy = folder.resolve("copy");

    LockEditor.write(lock, changed(old, commit, new TreeMap<>(old.testKits())), copy);
    assertThat(Files.readString(copy)).isEqualTo(text.replace(old.commit(), commit));

    LockEditor.write(lock, changed(old, commit, new TreeMap<>()), copy);
    assertThat(Lock.read(copy).line(old.name())).isEqualTo(changed(old, commit, new TreeMap<>()));
    assertThat(Files.readString(copy).replace(lineEnd, "")).doesNotContain("\n");
  }

  @Test
  void addsTablesThatTheLineDidNotHave(@TempDir Path folder) throws IOException {
    Path lock = Path.of("../upstream.lock");
    Line old = Lock.read(lock).lines().values().iterator().next();
    Path without = folder.resolve("without");
    LockEditor.write(lock, changed(old, old.commit(), new TreeMap<>()), without);
    Path restored = folder.resolve("restored");

    LockEditor.write(without, old, restored);

    assertThat(old.testKits()).isNotEmpty();
    assertThat(Lock.read(restored).lines()).isEqualTo(Lock.read(lock).lines());
  }

  private static Line changed(Line old, String commit, SortedMap<String, Artifact> kits) {
    return new Line(
        old.name(),
        old.spark(),
        commit,
        old.scala(),
        old.release(),
        old.jars(),
        old.sources(),
        kits,
        old.protoc());
  }
}
