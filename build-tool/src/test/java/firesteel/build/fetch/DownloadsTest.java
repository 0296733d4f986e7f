package firesteel.build.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import firesteel.build.lock.Artifact;
import firesteel.build.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DownloadsTest {
  private static final String CONTENT = "the published file";
  private static final Artifact JAR =
      new Artifact(
          Artifact.Registry.MAVEN, "g:a:1:jar:sources", DigestUtils.sha256Hex(CONTENT), "the.key");

  @TempDir Path cache;
  private int fetches;

  @Test
  void downloadsOnce() throws IOException {
    assertThat(serving(CONTENT).get(JAR)).hasContent(CONTENT);
    assertThat(serving(CONTENT).get(JAR)).hasContent(CONTENT);
    assertThat(fetches).isEqualTo(1);
  }

  @Test
  void discardsAFileWithAnotherHash() throws IOException {
    assertThatThrownBy(() -> serving("other").get(JAR))
        .hasMessageContainingAll(
            "a-1-sources.jar", "the.key", JAR.sha256(), DigestUtils.sha256Hex("other"), "fix:");
    assertThat(Folders.files(cache)).containsOnlyKeys(".lock");
  }

  @Test
  void keepsNothingOfAnInterruptedDownload() throws IOException {
    Downloads interrupted =
        new Downloads(
            cache,
            (artifacts, folder) -> {
              Files.writeString(folder.resolve(JAR.fileName()), "the pub");
              throw new IOException("connection reset");
            });
    assertThatThrownBy(() -> interrupted.get(JAR)).hasMessage("connection reset");
    assertThat(Folders.files(cache)).containsOnlyKeys(".lock");
  }

  @Test
  void replacesACachedFileThatWasDamaged() throws IOException {
    Files.writeString(serving(CONTENT).get(JAR), "the pub");
    assertThat(serving(CONTENT).get(JAR)).hasContent(CONTENT);
  }

  private Downloads serving(String content) {
    return new Downloads(
        cache,
        (artifacts, folder) -> {
          fetches++;
          Files.writeString(folder.resolve(artifacts.get(0).fileName()), content);
        });
  }
}
