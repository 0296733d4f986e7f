package firesteel.build.series;

import static firesteel.build.series.SeriesFixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckoutTest {
  private static final String FIRST = "0001-sql-first.patch";
  private static final String SECOND = "0002-second.patch";

  @TempDir Path here;
  @TempDir Path elsewhere;
  private SeriesFixture mine;

  @BeforeEach
  void saveTwoPatches() throws IOException {
    mine = SeriesFixture.withTwoPatches(here);
  }

  @Test
  void givesTheSameCommitsEverywhere() throws IOException {
    SeriesFixture one = mine.cloneTo(elsewhere.resolve("one"));
    SeriesFixture two = mine.cloneTo(elsewhere.resolve("two"));
    one.checkout();
    two.checkout();
    assertThat(one.git.run("log", "--format=%s")).isEqualTo("Second\n[SQL] First\nUpstream");
    assertThat(one.head()).isEqualTo(two.head());
    assertThat(one.tree.changedFiles()).containsOnlyKeys("a.txt", "b.txt");
    assertThat(one.tree.hasUnsavedChanges()).isFalse();
  }

  @Test
  void readsPatchesAsEditorsSaveThem() throws IOException {
    SeriesFixture other = mine.cloneTo(elsewhere);
    other.editPatch(FIRST, "\n", "\r\n");
    Files.writeString(
        other.patches.resolve(SECOND), "\uFEFF" + mine.patchFiles().get(SECOND).strip());
    other.checkout();
    other.tree.save();
    assertThat(other.patchFiles()).isEqualTo(mine.patchFiles());
  }

  @Test
  void keepsEditsAndCommits() throws IOException {
    mine.commit("b.txt", "third\n", "Third");
    mine.write("a.txt", "edited\n");
    mine.write("notes.txt", "untracked\n");
    String head = mine.head();
    mine.checkout();
    assertThat(mine.head()).isEqualTo(head);
    assertThat(mine.read("a.txt") + mine.read("notes.txt")).isEqualTo("edited\nuntracked\n");
    assertThat(mine.tree.hasUnsavedChanges()).isTrue();
  }

  @Test
  void followsChangedPatchesAndCarriesUnrelatedEdits() throws IOException {
    mine.write("a.txt", "edited\n");
    mine.editPatch(SECOND, "+second", "+pulled");
    mine.checkout();
    assertThat(mine.read("a.txt") + mine.read("b.txt")).isEqualTo("edited\npulled\n");

    Files.delete(mine.patches.resolve(SECOND));
    mine.checkout();
    assertThat(mine.read("b.txt")).isEqualTo("b\n");
  }

  @Test
  void followsANewUpstream() throws IOException {
    mine.moveUpstreamTo(NUMBERS + "eleven\n");
    mine.checkout();
    assertThat(mine.read("a.txt")).contains("2\n", "eleven\n");
    assertThat(mine.git.run("rev-list", "--count", "upstream..HEAD")).isEqualTo("2");
  }

  @Test
  void refusesToOverwriteAnEdit() throws IOException {
    mine.write("b.txt", "edited\n");
    mine.editPatch(SECOND, "+second", "+pulled");
    assertThatThrownBy(mine::checkout).hasMessageContainingAll("b.txt", "commit or stash");
    assertThat(mine.read("b.txt")).isEqualTo("edited\n");
  }

  @Test
  void refusesToDropACommitAndItsRemedyKeepsBoth() throws IOException {
    mine.commit("a.txt", "third\n", "Third");
    mine.editPatch(SECOND, "+second", "+pulled");
    String head = mine.head();
    assertThatThrownBy(mine::checkout)
        .hasMessageContaining("commits that are not saved")
        .satisfies(
            error -> {
              assertThat(mine.head()).isEqualTo(head);
              String remedy = error.getMessage().replaceFirst("(?s).* (rebase [^`]*)`.*", "$1");
              mine.git.run((Object[]) remedy.split(" ", -1));
            });
    mine.checkout();
    mine.tree.save();
    assertThat(mine.read("a.txt") + mine.read("b.txt")).isEqualTo("third\npulled\n");
    assertThat(mine.patchFiles()).hasSize(3);
  }

  @Test
  void namesAPatchThatDoesNotApplyEveryTime() throws IOException {
    SeriesFixture other = mine.cloneTo(elsewhere);
    other.editPatch(SECOND, "\n-b\n", "\n-absent\n");
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(other::checkout)
          .hasMessageContainingAll(SECOND + " does not apply", "b.txt", "fix:");
    }
    assertThat(other.read("a.txt")).isEqualTo(NUMBERS);
    assertThatThrownBy(other.tree::save).hasMessageContaining("left as it is");

    other.editPatch(SECOND, "\n-absent\n", "\n-b\n");
    other.checkout();
    assertThat(other.read("b.txt")).isEqualTo("second\n");
  }

  @Test
  void theRemedyForAConflictWithANewUpstreamKeepsEveryPatch() throws IOException {
    mine.moveUpstreamTo(NUMBERS.replace("two", "TWO"));
    String commands =
        catchThrowable(mine::checkout).getMessage().replaceAll("(?m)^(?! +git -C).*$", "");
    Program shell = new Program("sh", "-c", commands).environment(mine.git.variables());
    assertThat(shell.capture().output()).contains("CONFLICT");
    assertThatThrownBy(mine.tree::changedFiles).hasMessageContainingAll("conflicts", "a.txt");

    mine.write("a.txt", "resolved\n");
    mine.git.run("add", "a.txt");
    mine.git.run("am", "--continue");
    mine.tree.overwritePatches();
    mine.checkout();
    assertThat(mine.patchFiles()).containsOnlyKeys(FIRST, SECOND);
    assertThat(mine.patchFiles().get(FIRST)).contains("-TWO", "+resolved");
  }

  @Test
  void refusesAFileThatIsNoPatchOrHasNoPlace() throws IOException {
    Path empty = Files.createFile(mine.patches.resolve("0003-empty.patch"));
    assertThatThrownBy(mine::checkout).hasMessageContaining("0003-empty.patch does not apply");
    Files.move(empty, empty.resolveSibling("mine.patch"));
    assertThatThrownBy(mine::checkout).hasMessageContainingAll("mine.patch", "NNNN-name.patch");
  }

  @Test
  void recoversFromAKillDuringAReplay() throws IOException {
    Path replay = Folders.withParent(mine.folder.resolveSibling("scratch/replay"));
    mine.git.run("worktree", "add", "--detach", "--lock", replay, "upstream");
    mine.editPatch(SECOND, "+second", "+pulled");
    mine.checkout();
    assertThat(mine.read("b.txt")).isEqualTo("pulled\n");
  }

  @Test
  void refusesToBuildWithoutADeletedFile() throws IOException {
    Files.delete(mine.folder.resolve("run.cmd"));
    assertThatThrownBy(mine.tree::changedFiles).hasMessageContainingAll("run.cmd", "deleted");
  }
}
