package firesteel.build.upstream;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerdictTest {
  private static final String PASSED = "";
  private static final String FAILED = "<failure/>";

  @TempDir Path folder;

  @Test
  void whateverKeepsATestFromPassingIsAFault() throws IOException {
    Results stock =
        report(test("a", PASSED), test("b", PASSED), test("c", PASSED), test("d", PASSED));
    Results ours = report(test("a", FAILED), test("b", "<error/>"), test("c", "<skipped/>"));
    assertEquals(
        List.of("Suite: a", "Suite: b", "Suite: c", "Suite: d"),
        new Verdict(stock, ours, Set.of()).faults(List.of("Suite")));
  }

  @Test
  void aFailureInTearDownOutweighsThePass() throws IOException {
    Results ours = report(test("a", "<error/>"), test("a", PASSED));
    assertEquals(
        List.of("Suite: a"),
        new Verdict(report(test("a", PASSED)), ours, Set.of()).faults(List.of("Suite")));
  }

  @Test
  void exceptionsAndSharedFailuresAreOnlyCounted() throws IOException {
    Results stock = report(test("a", PASSED), test("b", PASSED), test("c", FAILED));
    Results ours = report(test("a", PASSED), test("b", FAILED), test("c", FAILED));
    var verdict = new Verdict(stock, ours, Set.of("Suite: b"));
    assertEquals(List.of(), verdict.faults(List.of("Suite")));
    assertEquals(new Counts(3, 2, 1, 1, 1), verdict.counts());
  }

  @Test
  void aTemporaryFolderInANameDoesNotMakeAnotherTest() throws IOException {
    Results stock = report(writing("stock", "a", PASSED), writing("stock", "b", PASSED));
    Results ours = report(writing("ours", "a", PASSED), writing("ours", "b", FAILED));
    assertEquals(
        List.of("Suite: path: <folder> mode: \"b\""),
        new Verdict(stock, ours, Set.of()).faults(List.of("Suite")));
  }

  @Test
  void aRunThatComparedNothingIsAFault() throws IOException {
    assertEquals(
        1,
        new Verdict(report(test("a", FAILED)), report(), Set.of()).faults(List.of("Suite")).size());
  }

  @Test
  void aSuiteThatNeverRanIsAFault() throws IOException {
    Results both = report(test("a", PASSED));
    assertEquals(
        List.of("no test of Other passed on stock Spark"),
        new Verdict(both, both, Set.of()).faults(List.of("Suite", "Other")));
  }

  private static String test(String name, String outcome) {
    return "<testcase classname='some.Suite' name='%s'>%s</testcase>".formatted(name, outcome);
  }

  private static String writing(String side, String mode, String outcome) {
    return test(
        "path: \"/my work/%s/spark-%s\" mode: \"%s\"".formatted(side, UUID.randomUUID(), mode),
        outcome);
  }

  private Results report(String... tests) throws IOException {
    Path reports = Files.createTempDirectory(folder, "reports");
    Files.writeString(
        reports.resolve("report.xml"), "<testsuite>" + String.join("", tests) + "</testsuite>");
    return Results.read(reports);
  }
}
