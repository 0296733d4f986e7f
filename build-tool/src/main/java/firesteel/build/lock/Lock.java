package firesteel.build.lock;

import firesteel.build.system.BuildException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The content of {@code upstream.lock}. */
public record Lock(String defaultLine, Artifact demoData, SortedMap<String, Line> lines) {
  private static final long FORMAT = 1;
  private static final String WORD = "\\w[\\w.-]*";
  private static final String MODULE_PATH = WORD + "(/" + WORD + ")*";

  public static Lock read(Path file) throws IOException {
    LockTable top = LockTable.parse(file);
    long format = top.number("format");
    if (format != FORMAT) {
      throw top.invalid(
          "format", "is %d, but this build reads format %d".formatted(format, FORMAT));
    }
    Lock lock =
        new Lock(
            top.text("default-line", ".+", "the name of a line"),
            artifact(top.table("demo-data")),
            top.table("lines").each("\\d+\\.\\d+", "a line such as \"4.1\"", Lock::line));
    if (!lock.lines.containsKey(lock.defaultLine)) {
      throw top.invalid("default-line", "names a line that the lock does not have");
    }
    return top.finish(lock);
  }

  public Line line(String name) {
    if (!lines.containsKey(name)) {
      throw new BuildException(
          "there is no line " + name + ".",
          "upstream.lock has only: " + String.join(", ", lines.keySet()),
          "pass one of those to --line.");
    }
    return lines.get(name);
  }

  private static Line line(LockTable table) {
    String name = table.name();
    return table.finish(
        new Line(
            name,
            table.text("spark", Pattern.quote(name) + "\\." + WORD, "a version of Spark " + name),
            table.hex("commit", 40),
            table.text("scala", "\\d+\\.\\d+\\.\\d+", "a version such as \"2.13.17\""),
            artifact(table.table("release")),
            table.has("jars")
                ? table.table("jars").each(WORD, "a plain name", Lock::artifact)
                : new TreeMap<>(),
            table.table("sources").each(MODULE_PATH, "a path in Spark", Lock::artifact),
            table.table("test-kits").each(WORD, "a plain name", Lock::artifact),
            table.table("protoc").each(WORD, "a platform", Lock::artifact)));
  }

  private static Artifact artifact(LockTable table) {
    boolean pypi = table.has("pypi");
    String coordinates =
        pypi
            ? table.text("pypi", WORD + "==" + WORD, "of the form name==version")
            : table.text(
                "maven",
                WORD + "(:" + WORD + "){3}:(" + WORD + ")?",
                "of the form group:artifact:version:type:classifier");
    Artifact.Registry registry = pypi ? Artifact.Registry.PYPI : Artifact.Registry.MAVEN;
    return table.finish(new Artifact(registry, coordinates, table.hex("sha256", 64), table.path()));
  }
}
