package firesteel.build.dist;

import static org.assertj.core.api.Assertions.assertThat;

import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkHomeTest {
  @TempDir Path parent;

  @ParameterizedTest
  @ValueSource(strings = {"plain", "a space", "it's", "$(echo no) `echo no` \"$HOME\" \\ * ~ %s"})
  void aShellGetsThePathsAsTheyAre(String name) throws IOException {
    Path home = parent.resolve(name);
    Path py4j = Files.createFile(Folders.withParent(home.resolve("python/lib/py4j-1-src.zip")));
    String exports = new SparkHome(home, home.resolve("venv/python")).exportLines();
    String print = "printenv SPARK_HOME; printenv PYTHONPATH; printenv PATH";

    assertThat(exports.lines()).allMatch(line -> line.startsWith("export "));
    assertThat(new Program("sh", "-c", exports + print).capture().output().lines())
        .containsExactly(
            home.toString(),
            home + "/python:" + py4j,
            home + "/bin:" + home + "/venv:" + System.getenv("PATH"));
  }
}
