package firesteel.build.export;

import static java.util.stream.Collectors.joining;

import firesteel.build.feature.Feature;
import firesteel.build.system.BuildException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A feature's title and description, in the form of Spark's pull request template. */
record PullRequest(String text) {
  static final String FILE = "pull-request.md";

  private static final String TITLE = "\\[SPARK-(\\d+|XXXXX)](\\[[A-Z]+])+ \\S.*";
  private static final String TESTING = "### How was this patch tested?";
  private static final List<String> SECTIONS =
      List.of(
          "### What changes were proposed in this pull request?",
          "### Why are the changes needed?",
          "### Does this PR introduce _any_ user-facing change?",
          TESTING,
          "### Was this patch authored or co-authored using generative AI tooling?");

  static PullRequest of(Feature feature) throws IOException {
    Path file = feature.folder().resolve(FILE);
    if (!Files.exists(file)) {
      throw malformed(file, "there is no such file.");
    }
    String text = TextFiles.read(file).replaceAll("(?m)^(### .*?)\\h+$", "$1");
    if (!text.lines().findFirst().orElse("").matches(TITLE)) {
      throw malformed(file, "its first line is not a title like `[SPARK-XXXXX][SQL] Add ...`.");
    }
    if (!text.lines().filter(line -> line.startsWith("### ")).toList().equals(SECTIONS)) {
      throw malformed(file, "it must have these headings:\n" + String.join("\n", SECTIONS));
    }
    return new PullRequest(text);
  }

  /** Opens the section on testing with the exported tests, so that the list is never stale. */
  PullRequest listing(Contents contents) {
    String tests =
        Stream.concat(contents.jvmSuites().stream(), contents.pythonTests().stream())
            .map(name -> "- `" + name + "`\n")
            .collect(joining());
    return tests.isEmpty()
        ? this
        : new PullRequest(text.replace(TESTING + "\n", TESTING + "\n\nNew tests:\n\n" + tests));
  }

  private static BuildException malformed(Path file, String cause) {
    return new BuildException(
        "cannot take the pull request's text from " + file + ".",
        cause,
        "write it as docs/exporting.md shows.");
  }
}
