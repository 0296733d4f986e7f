package firesteel.build.upstream;

import firesteel.build.dist.SparkHome;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Suites that share a process. */
interface Job {
  /** Compiling less makes these short runs much cheaper. */
  List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  String name();

  /** The full names of its suites. */
  List<String> suites();

  /** The simple names of the test classes, where they are known before the run. */
  default List<String> classes() {
    return List.of();
  }

  /** The program that runs them in the scratch folder, and writes JUnit reports. */
  Program program(SparkHome home, Path scratch, Path reports) throws IOException;
}
