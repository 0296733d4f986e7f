package firesteel.build.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import firesteel.build.system.BuildException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SaveTest {
  @TempDir Path here;
  @TempDir Path elsewhere;
  private SeriesFixture mine;

  @BeforeEach
  void saveTwoPatches() throws IOException {
    mine = SeriesFixture.withTwoPatches(here);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void anyEditSurvivesAndCheckoutThenSaveChangesNoByte(int seed) throws IOException {
    List<String> pieces = List.of("x", " ", "\t", "\n", "\r\n", "\u00ff", "From ", "---", "-- \n");
    List<String> files = List.of("a.txt", "b.txt", "run.cmd");
    Random random = new Random(seed);
    for (int commit = 0; commit < 6; commit++) {
      StringBuilder content = new StringBuilder("v" + commit);
      random.ints(30, 0, pieces.size()).forEach(i -> content.append(pieces.get(i)));
      mine.commit(files.get(commit % 3), content.toString(), "[A][B]" + " long".repeat(commit * 5));
    }
    mine.tree.save();

    SeriesFixture other = mine.cloneTo(elsewhere);
    other.checkout();
    other.tree.save();
    assertThat(other.patchFiles()).hasSize(8).isEqualTo(mine.patchFiles());
    for (String file : files) {
      assertThat(other.read(file)).isEqualTo(mine.read(file));
    }
  }

  @Test
  void keepsNamesAndOtherFiles() throws IOException {
    Files.move(mine.patches.resolve("0002-second.patch"), mine.patches.resolve("0020-short.patch"));
    Files.writeString(mine.patches.resolve("README"), "mine");
    mine.commit("a.txt", "third\n", "Third");
    mine.tree.save();
    assertThat(mine.patchFiles())
        .containsOnlyKeys("0001-sql-first.patch", "0020-short.patch", "0021-third.patch", "README");
  }

  @Test
  void namesAPatchWhoseSubjectHasNoLetters() throws IOException {
    mine.commit("a.txt", "third\n", "???");
    mine.tree.save();
    assertThat(mine.patchFiles()).containsKey("0003-change.patch");
  }

  @Test
  void removesThePatchOfADroppedCommit() throws IOException {
    mine.git.run("rebase", "--onto", "upstream", "HEAD~1");
    mine.tree.save();
    assertThat(mine.patchFiles()).containsOnlyKeys("0002-second.patch");
  }

  @Test
  void refusesAHeadBelowTheTipUnlessForced() throws IOException {
    mine.git.run("reset", "--hard", "HEAD~1");
    assertRefused("would drop:\n       Second");
    mine.tree.overwritePatches();
    assertThat(mine.patchFiles()).containsOnlyKeys("0001-sql-first.patch");
  }

  @Test
  void refusesADetachedHead() throws IOException {
    mine.git.run("checkout", "HEAD~1");
    assertRefused("not at the tip");
  }

  @Test
  void refusesAHalfFinishedRebase() throws IOException {
    assertThat(mine.git.attempt("rebase", "--exec", "false", "upstream").succeeded()).isFalse();
    assertRefused("half finished");
  }

  @Test
  void refusesUncommittedEditsAndKeepsThem() throws IOException {
    mine.write("a.txt", "edited\n");
    assertRefused("a.txt");
    assertThat(mine.read("a.txt")).isEqualTo("edited\n");
  }

  @Test
  void refusesToOverwritePatchesThatChangedMeanwhile() throws IOException {
    mine.editPatch("0002-second.patch", "+second", "+pulled");
    assertRefused("changed after the tree was checked out");
  }

  @Test
  void refusesACommitThatNoPatchCanHold() throws IOException {
    mine.git.run("commit", "--allow-empty", "-m", "Nothing");
    assertRefused("Nothing");
    mine.git.run("reset", "HEAD~1");
    mine.commit("b.txt", "third\n", "Third\n\n---\nBelow the rule");
    assertRefused("\"---\"");
  }

  @Test
  void refusesWithoutATree() throws IOException {
    mine = mine.cloneTo(elsewhere);
    assertRefused("no such tree");
  }

  private void assertRefused(String cause) throws IOException {
    Map<String, String> before = mine.patchFiles();
    assertThatThrownBy(mine.tree::save)
        .isInstanceOf(BuildException.class)
        .hasMessageContainingAll(cause, "fix:");
    assertThat(mine.patchFiles()).isEqualTo(before);
  }
}
