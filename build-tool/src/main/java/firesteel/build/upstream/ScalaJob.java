package firesteel.build.upstream;

import firesteel.build.dist.SparkHome;
import firesteel.build.system.Archives;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Suites from one of Spark's test jars.
 *
 * @param libraries a folder with those jars and the test frameworks
 */
record ScalaJob(String name, List<String> suites, Path libraries, List<String> jvmFlags)
    implements Job {
  @Override
  public List<String> classes() {
    return suites.stream().map(suite -> suite.replaceFirst(".*\\.", "")).toList();
  }

  @Override
  public Program program(SparkHome home, Path scratch, Path reports) throws IOException {
    Program java =
        new Program(Path.of(System.getProperty("java.home"), "bin/java"))
            .withAll(jvmFlags)
            .withAll(QUICK_JVM)
            .with("-Djava.io.tmpdir=" + scratch, "-Dspark.test.home=" + repository(home, scratch))
            .with("-Dspark.connect.grpc.binding.address=127.0.0.1")
            .with("-Dspark.connect.grpc.binding.port=0")
            .with("-cp", home.path().resolve("jars/*") + ":" + libraries.resolve("*"));
    if (classes().contains("PythonPipelineSuite")) {
      // Two of its flows race for one Parquet folder, and a test fails if the wrong one wins.
      java.with("-Dspark.sql.pipelines.execution.maxConcurrentFlows=1");
    }
    java.with("org.scalatest.tools.Runner", "-oWD", "-u", reports);
    suites.forEach(suite -> java.with("-s", suite));
    return home.applyTo(java);
  }

  /** What the suites read from Spark's repository: the Python files and the error conditions. */
  private static Path repository(SparkHome home, Path scratch) throws IOException {
    Path repository = Files.createDirectory(scratch.resolve("spark"));
    Files.createSymbolicLink(repository.resolve("python"), home.path().resolve("python"));
    try (var jars = Files.newDirectoryStream(home.path().resolve("jars"), "spark-co{re,mmon}*")) {
      for (Path jar : jars) {
        String module = jar.toString().contains("spark-core_") ? "core" : "common/utils";
        Path resources = repository.resolve(module + "/src/main/resources");
        Archives.unpackZip(jar, resources, name -> name.startsWith("error/"));
      }
    }
    return repository;
  }
}
