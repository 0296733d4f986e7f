package firesteel.build.dist;

import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import firesteel.build.system.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An unpacked Spark, and the Python that runs with it. */
public record SparkHome(Path path, Path interpreter) {
  /** Shell commands after which {@code python} and {@code spark-submit} are this Spark's. */
  public String exportLines() throws IOException {
    return """
        export SPARK_HOME=%s
        export PATH=%s:"$PATH"
        export PYTHONPATH=%s
        export PYSPARK_PYTHON=%s
        """
        .formatted(
            Stream.of(path, programFolders(), pythonPath(), interpreter)
                .map(Shell::quote)
                .toArray());
  }

  /** Gives the program this Spark's environment, and keeps the Spark that it starts on loopback. */
  public Program applyTo(Program program) throws IOException {
    return program
        .withoutVariables("SPARK_")
        .withoutVariables("PYSPARK_")
        .environment(
            Map.of(
                "SPARK_HOME", path.toString(),
                "PATH", programFolders() + ":" + System.getenv("PATH"),
                "PYTHONPATH", pythonPath(),
                "PYSPARK_PYTHON", interpreter.toString(),
                "SPARK_LOCAL_IP", "127.0.0.1"));
  }

  public Program python() throws IOException {
    return applyTo(new Program(interpreter));
  }

  private String programFolders() {
    return path.resolve("bin") + ":" + interpreter.getParent();
  }

  private String pythonPath() throws IOException {
    Stream<Path> py4j =
        Folders.files(path.resolve("python/lib")).values().stream()
            .filter(zip -> zip.getFileName().toString().startsWith("py4j-"));
    return Stream.concat(Stream.of(path.resolve("python")), py4j)
        .map(Path::toString)
        .collect(Collectors.joining(":"));
  }
}
