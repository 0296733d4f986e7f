package firesteel.build.upstream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import firesteel.build.system.BuildException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SelectionTest {
  private static final String SUITES =
      """
      scala = ["OneSuite", "OtherSuite"]
      python = ["test_one.py"]
      [exceptions]
      "OneSuite: plans a.b" = "%s"
      """;

  @TempDir Path folder;

  @Test
  void wordsNarrowTheSuites() throws IOException {
    Selection all = read("It names the operator.");
    assertEquals(all, all.narrowedTo(List.of()));
    assertEquals(
        new Selection(List.of("OtherSuite"), List.of(), Set.of("OneSuite: plans a.b")),
        all.narrowedTo(List.of("Other")));
    var error = assertThrows(BuildException.class, () -> all.narrowedTo(List.of("Other", "Two")));
    assertTrue(error.getMessage().contains("no suite Two"), error.getMessage());
  }

  @Test
  void anExceptionNeedsAReason() {
    var error = assertThrows(BuildException.class, () -> read(" "));
    assertTrue(error.getMessage().contains("has no reason"), error.getMessage());
  }

  private Selection read(String reason) throws IOException {
    return Selection.read(
        Files.writeString(folder.resolve("suites.toml"), SUITES.formatted(reason)));
  }
}
