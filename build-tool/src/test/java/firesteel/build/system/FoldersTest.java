package firesteel.build.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FoldersTest {
  @TempDir Path parent;

  @Test
  void aDerivedFolderIsWrittenOnceForEachFingerprint() throws IOException {
    assertThat(Folders.files(derive("one", "a"))).containsOnlyKeys("a");
    assertThat(Folders.files(derive("one", "b"))).containsOnlyKeys("a");
    assertThat(Folders.files(derive("two", "c"))).containsOnlyKeys("c");
  }

  @Test
  void aHalfWrittenFolderIsTrustedForNoFingerprint() throws IOException {
    Path folder = derive("one", "a");
    assertThatIOException()
        .isThrownBy(() -> Folders.derive(folder, "two", path -> failAfter(path.resolve("half"))));
    assertThat(Folders.files(derive("one", "b"))).containsOnlyKeys("b");
  }

  @Test
  void aFailedReplacementLeavesTheOldFile() throws IOException {
    Path file = Files.writeString(parent.resolve("file"), "old");
    assertThatIOException().isThrownBy(() -> Folders.replace(file, FoldersTest::failAfter));
    assertThat(Folders.files(parent)).containsOnlyKeys("file");
    assertThat(file).hasContent("old");
  }

  private Path derive(String fingerprint, String file) throws IOException {
    return Folders.derive(
        parent.resolve("derived"), fingerprint, folder -> Files.createFile(folder.resolve(file)));
  }

  private static void failAfter(Path file) throws IOException {
    Files.writeString(file, "half");
    throw new IOException("disk full");
  }
}
