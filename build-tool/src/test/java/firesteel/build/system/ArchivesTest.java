package firesteel.build.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchivesTest {
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void writeFile() throws IOException {
    file = Files.writeString(Folders.withParent(folder.resolve("top/a/file")), "text");
  }

  @Test
  void linksBecomeCopies() throws IOException {
    Files.createLink(folder.resolve("top/hard"), file);
    Files.createSymbolicLink(folder.resolve("top/a/soft"), Path.of("../a/file"));
    Path unpacked = packAndUnpack();
    for (String name : new String[] {"a/file", "a/soft", "hard"}) {
      assertEquals("text", Files.readString(unpacked.resolve(name)));
      assertFalse(Files.isSymbolicLink(unpacked.resolve(name)));
    }
  }

  @Test
  void aBrokenLinkIsNamed() throws IOException {
    Files.createSymbolicLink(folder.resolve("top/soft"), Path.of("gone"));
    String message = assertThrows(IOException.class, this::packAndUnpack).getMessage();
    assertTrue(message.startsWith("soft links to top/gone"), message);
  }

  private Path packAndUnpack() throws IOException {
    assertTrue(new Program("tar", "czf", "top.tgz", "top").in(folder).capture().succeeded());
    assertEquals("top", Archives.topFolder(folder.resolve("top.tgz")));
    Archives.unpackTarball(folder.resolve("top.tgz"), folder.resolve("out"), Optional::of);
    return folder.resolve("out");
  }
}
