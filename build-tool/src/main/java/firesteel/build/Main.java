package firesteel.build;

import firesteel.build.substitute.SparkSource;
import firesteel.build.system.BuildException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The command line behind {@code build.sh}. */
@Command(
    name = "./build.sh",
    description = "Builds Firesteel, a distribution of Apache Spark. The default command is dist.",
    subcommands = {
      RebaseCommand.class,
      PortCommand.class,
      ExportCommand.class,
      VerifyCommand.class
    })
public final class Main implements Callable<Integer> {
  @Option(
      names = "--line",
      paramLabel = "L",
      scope = ScopeType.INHERIT,
      description = "The Spark minor version. upstream.lock lists them, and names the default.")
  String line;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    // A killed build must not leave Maven writing into folders that the next one cleans.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroy)));
    System.exit(
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler((failure, command, parsed) -> report(failure))
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    dist(null);
    return 0;
  }

  @Command(
      description = "Build the tarball and the packages in dist/, and print the tarball's path.")
  void dist(
      @Option(
              names = "--base",
              paramLabel = "FILE",
              description = "An official spark-*-bin-*.tgz to build on. Makes no packages.")
          Path base)
      throws IOException {
    Workspace workspace = workspace();
    System.out.println(
        (base == null ? workspace.distributionWithPackages() : workspace.distributionOn(base))
            .tarball());
  }

  @Command(description = "Build if stale, and print the export lines that select the build.")
  void env(@Option(names = "--stock", description = "Select the official release.") boolean stock)
      throws IOException {
    Workspace workspace = workspace();
    System.out.print((stock ? workspace.stockHome() : workspace.firesteelHome()).exportLines());
  }

  @Command(description = "Turn the patches into commits in work/<line>/spark, and print that path.")
  void checkout(
      @Option(
              names = "--source",
              paramLabel = "PATH",
              description =
                  "A git clone of Spark, for the whole tree. It, or Spark's source archive, also"
                      + " gives the sources that the lock calls supplied. It is only read.")
          Path source)
      throws IOException {
    Workspace workspace = workspace();
    System.out.println(
        source == null ? workspace.checkout() : workspace.checkout(SparkSource.open(source)));
  }

  @Command(description = "Turn the commits in work/<line>/spark back into patches.")
  void save(
      @Option(
              names = "--force",
              description = "Even if HEAD is below the tip, or the files changed.")
          boolean force)
      throws IOException {
    if (force) {
      workspace().overwritePatches();
    } else {
      workspace().save();
    }
  }

  @Command(description = "Run a job on real flights, beside the official release.")
  void demo() throws IOException {
    new Demo(workspace()).run();
  }

  @Command(description = "Run the tests of the build tool, the overlay and the tarball.")
  void test(
      @Option(names = "--slow", description = "Also those marked slow.") boolean slow,
      @Option(
              names = "--upstream",
              arity = "0..*",
              paramLabel = "SUITE",
              description = "Instead, Spark's own suites, on stock Spark and on Firesteel.")
          List<String> upstream)
      throws IOException {
    if (upstream == null) {
      new Tests(workspace(), slow ? "" : "not slow").run();
    } else {
      new UpstreamTests(workspace()).run(upstream);
    }
  }

  @Command(description = "Run the benchmarks, or one: ./build.sh bench NAME -- OPTION...")
  void bench(@Parameters(paramLabel = "NAME OPTION", arity = "0..*") List<String> arguments)
      throws IOException {
    Benchmarks benchmarks = new Benchmarks(workspace());
    if (arguments == null) {
      benchmarks.runAll();
    } else {
      benchmarks.run(arguments.get(0), arguments.subList(1, arguments.size()));
    }
  }

  @Command(description = "Build if stale, then run Maven on the line: ./build.sh mvn -- ARG...")
  int mvn(@Parameters(paramLabel = "ARG", arity = "1..*") List<String> arguments)
      throws IOException {
    return workspace().maven().withAll(arguments).runVisibly() ? 0 : 1;
  }

  Workspace workspace() throws IOException {
    return new Workspace(root(), Optional.ofNullable(line));
  }

  Path root() {
    return Path.of(System.getProperty("firesteel.root"));
  }

  /** Anything that is not the user's to mend is a bug here, and keeps its stack trace. */
  private static int report(Exception failure) throws Exception {
    if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      return report(
          new BuildException(
              "cannot read or write a file.",
              failure.toString(),
              "check the path, its permissions and the free disk space, and run again."));
    }
    if (failure instanceof BuildException) {
      System.err.print(failure.getMessage());
      return 1;
    }
    throw failure;
  }
}
