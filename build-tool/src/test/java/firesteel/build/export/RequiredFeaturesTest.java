package firesteel.build.export;

import static firesteel.build.export.ExportFixture.PLANNER;
import static firesteel.build.export.ExportFixture.PROTO;
import static firesteel.build.export.ExportFixture.SERVICES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Blue requires red, although its patch has the lower number. */
class RequiredFeaturesTest {
  private static final String SQL = "overlay-modules/sql/src/";

  private ExportFixture fork;

  @BeforeEach
  void makeFork(@TempDir Path folder) throws IOException {
    fork = new ExportFixture(folder);
    fork.write("features/blue/feature.toml", "overlay = ['**blue**']\nrequires = ['red']");
    fork.write(SQL + "main/scala/org/blue/BlueRule.scala", "object BlueRule extends RedRule\n");
  }

  @Test
  void theRequiredFeatureComesFirstJustAsItIsExportedAlone() throws IOException {
    fork.write(SQL + "test/scala/org/red/RedSuite.scala", "class RedSuite\n");
    fork.write(SQL + "test/scala/org/blue/BlueSuite.scala", "class BlueSuite\n");
    Map<String, String> red = fork.export("red");
    red.keySet().removeIf(name -> !name.endsWith(".patch"));

    Map<String, String> blue = fork.export("blue");

    assertThat(blue.keySet())
        .containsExactly(
            "01-red/0001-SQL-Add-a-colour.patch",
            "01-red/0002-SQL-Hook-2.patch",
            "01-red/0003-Add-tests.patch",
            "01-red/pull-request.md",
            "02-blue/0001-SQL-Add-a-colour.patch",
            "02-blue/0002-SQL-Hook-1.patch",
            "02-blue/0003-Add-tests.patch",
            "02-blue/pull-request.md",
            "notes.md");
    assertThat(blue).containsAllEntriesOf(red);
    assertThat(blue.get("02-blue/0002-SQL-Hook-1.patch")).contains(" 1 file changed");
    assertThat(blue.get("02-blue/pull-request.md"))
        .contains("pull request 2 of 2", "BlueSuite")
        .doesNotContain("RedSuite");
    Path tree = fork.applied("blue");
    assertThat(tree.resolve(PLANNER)).content().contains("BlueRule", "RedRule");
    assertThat(tree.resolve("sql/core/src/test/scala/org/red/RedSuite.scala")).exists();
  }

  @Test
  void aPatchMayBuildOnARequiredOneWhoseNumbersAndServicesHold() throws IOException {
    fork.addPatch("red", PROTO, "  Any", "  int32 red = 50005;\n  Any");
    fork.addPatch("blue", PROTO, "  Any", "  int32 blue = 50000;\n  Any");
    fork.write("features/red/feature.toml", "overlay = ['**red**', '**/services/*']");
    fork.write(SQL + "main/resources/META-INF/services/org.Source", "org.red.RedSource\n");

    Path tree = fork.applied("blue");

    assertThat(tree.resolve(PROTO)).content().contains("red = 2;", "blue = 3;");
    assertThat(tree.resolve("stubs/spark/connect/base.proto.txt"))
        .hasSameTextualContentAs(tree.resolve(PROTO));
    assertThat(tree.resolve(SERVICES)).hasContent("org.Csv\norg.red.RedSource");
    assertThat(fork.exportedText("blue")).doesNotContain("= 5000");
  }

  @Test
  void aRequiredFeaturesHooksAreEnough() throws IOException {
    fork.write("features/green/feature.toml", "overlay = ['**green**']\nrequires = ['blue']");
    fork.write("features/green/pull-request.md", ExportFixture.PULL_REQUEST);
    assertThatThrownBy(() -> fork.export("green")).hasMessageContaining("cannot export green");

    fork.write(SQL + "main/scala/org/green/GreenRule.scala", "object GreenRule extends RedRule\n");
    assertThat(fork.export("green").get("notes.md"))
        .containsSubsequence("`01-red`", "`02-blue`", "`03-green`");
  }

  @Test
  void aFeatureThatIsNotExportedIsLeftOutOfTheForkAndCannotBeRequired() throws IOException {
    fork.write("features/blue/feature.toml", "overlay = ['**blue**']\nexported = false");
    fork.write(SQL + "main/scala/org/blue/BlueRule.scala", "object BlueRule // Firesteel's\n");
    assertThat(fork.applied("all").resolve(PLANNER))
        .content()
        .contains("RedRule")
        .doesNotContain("BlueRule");

    fork.write("features/red/feature.toml", "overlay = ['**red**']\nrequires = ['blue']");
    for (String feature : new String[] {"blue", "red"}) {
      assertThatThrownBy(() -> fork.export(feature)).hasMessageContaining("exported = false");
    }
  }

  @Test
  void aFeatureMayNotUseOneThatRequiresIt() throws IOException {
    fork.write(SQL + "main/scala/org/red/RedRule.scala", "BlueRule()\n");
    assertThatThrownBy(() -> fork.export("red")).hasMessageContaining("to the feature blue");
  }
}
