package firesteel.build;

import firesteel.build.dist.Base;
import firesteel.build.dist.Distribution;
import firesteel.build.dist.Packages;
import firesteel.build.dist.SparkHome;
import firesteel.build.feature.Feature;
import firesteel.build.feature.Features;
import firesteel.build.fetch.Downloads;
import firesteel.build.fetch.PythonEnvironment;
import firesteel.build.fetch.Registries;
import firesteel.build.fetch.Release;
import firesteel.build.lock.Line;
import firesteel.build.lock.Lock;
import firesteel.build.overlay.Overlay;
import firesteel.build.rebase.StateFolder;
import firesteel.build.series.SourceTree;
import firesteel.build.series.SparkClone;
import firesteel.build.series.UpstreamSources;
import firesteel.build.substitute.SparkSource;
import firesteel.build.substitute.Supply;
import firesteel.build.system.Archives;
import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import firesteel.build.system.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;

/** One line of a checkout: where its things are, and the steps from the lock to a Spark home. */
final class Workspace {
  private final Path root;
  private final Lock lock;
  private final Line line;
  private final Path work;
  private final PythonEnvironment python;
  private final Downloads downloads;
  private final SourceTree tree;

  Workspace(Path root, Optional<String> lineName) throws IOException {
    this.root = root;
    StateFolder.recoverAll(root);
    this.lock = Lock.read(root.resolve("upstream.lock"));
    this.line = lock.line(lineName.orElse(lock.defaultLine()));
    this.work = root.resolve("work").resolve(line.name());
    this.python =
        new PythonEnvironment(
            cacheFolder().resolve("python"),
            System.getProperty("firesteel.python"),
            root.resolve("requirements/" + line.name() + ".txt"));
    this.downloads = new Downloads(cacheFolder().resolve("downloads"), new Registries(python));
    this.tree = new SourceTree(work.resolve("spark"), root.resolve("patches").resolve(line.name()));
  }

  Path root() {
    return root;
  }

  Path work() {
    return work;
  }

  Line line() {
    return line;
  }

  boolean isOnDefaultLine() {
    return line.name().equals(lock.defaultLine());
  }

  Downloads downloads() {
    return downloads;
  }

  SourceTree tree() {
    return tree;
  }

  PythonEnvironment python() {
    return python;
  }

  /** Whether a test folder or a benchmark is named after a feature of other lines. */
  boolean lacksFeatureOf(String name) throws IOException {
    for (Feature feature : Features.read(root).all()) {
      if (feature.name().startsWith(FilenameUtils.getBaseName(name))) {
        return feature.overlayFiles(line.name()).isEmpty();
      }
    }
    return false;
  }

  /** Puts the flights that left New York in 2013 into the folder, and returns the CSV file. */
  Path unpackFlights(Path folder) throws IOException {
    String csv = "flights.csv";
    String zip = csv + ".zip";
    Archives.unpackTarball(
        downloads.get(lock.demoData()), folder, name -> Optional.of(zip).filter(name::endsWith));
    Archives.unpackZip(folder.resolve(zip), folder, csv::equals);
    return folder.resolve(csv);
  }

  /** The built tarball's Python, for programs that compare it with the official release. */
  Program pythonBesideStock() throws IOException {
    return firesteelHome()
        .python()
        .environment(Map.of("STOCK_SPARK_HOME", stockHome().path().toString()));
  }

  Path checkout() throws IOException {
    try (Closeable exclusive = Folders.lock(work)) {
      tree.checkout(new UpstreamSources(release(), downloads));
      return tree.path();
    }
  }

  Path checkout(SparkSource source) throws IOException {
    Optional<SparkClone> clone = source.asClone();
    if (clone.isEmpty() || !line.supplied().isEmpty()) {
      try (Closeable exclusive = Folders.lock(work)) {
        new Supply(source, downloads, work.resolve("supplied")).restore(line);
      }
    }
    return clone.isPresent() ? checkout(clone.get()) : checkout();
  }

  Path checkout(SparkClone clone) throws IOException {
    String commit = clone.commitOf(line);
    try (Closeable exclusive = Folders.lock(work)) {
      tree.checkout(new UpstreamSources(release(), downloads), clone, commit);
      return tree.path();
    }
  }

  void save() throws IOException {
    try (Closeable exclusive = Folders.lock(work)) {
      tree.save();
    }
  }

  void overwritePatches() throws IOException {
    try (Closeable exclusive = Folders.lock(work)) {
      tree.overwritePatches();
    }
  }

  /** Builds the tarball if it is stale. */
  Distribution distribution() throws IOException {
    try (Closeable exclusive = Folders.lock(work)) {
      return build(Base.of(release()));
    }
  }

  Distribution distributionWithPackages() throws IOException {
    try (Closeable exclusive = Folders.lock(work)) {
      Distribution distribution = build(Base.of(release()));
      new Packages(distribution, release(), downloads.get(line.release()), work).build();
      return distribution;
    }
  }

  Distribution distributionOn(Path officialTarball) throws IOException {
    Path folder = work.resolve("base");
    try (Closeable exclusive = Folders.lock(work);
        Closeable cleanUp = () -> Folders.delete(folder)) {
      return build(Base.unpack(officialTarball, release(), folder));
    }
  }

  private Distribution build(Base base) throws IOException {
    tree.checkout(new UpstreamSources(release(), downloads));
    if (tree.hasUnsavedChanges()) {
      Progress.warn("building with changes in " + tree.path() + " that are not in patches/.");
    }
    Distribution distribution = new Distribution(root, work, release(), base);
    distribution.build(overlay());
    return distribution;
  }

  SparkHome firesteelHome() throws IOException {
    Distribution distribution = distribution();
    try (Closeable exclusive = Folders.lock(work)) {
      return new SparkHome(distribution.unpack(work.resolve("firesteel")), python.interpreter());
    }
  }

  /** A copy of the release to run, since Spark and Python write into their home. */
  SparkHome stockHome() throws IOException {
    try (Closeable exclusive = Folders.lock(work)) {
      Path release = release().home();
      Path copy =
          Folders.derive(
              work.resolve("stock"),
              Release.fingerprint(line),
              folder -> Folders.copyAll(release, folder));
      return new SparkHome(copy, python.interpreter());
    }
  }

  /** Maven on the built line, with what the overlay's tests need. */
  Program maven() throws IOException {
    SparkHome home = firesteelHome();
    try (Closeable exclusive = Folders.lock(work)) {
      return home.applyTo(overlay().mavenWithTestKits());
    }
  }

  Release release() throws IOException {
    return Release.unpack(line, downloads, work.resolve("release"));
  }

  Overlay overlay() throws IOException {
    return new Overlay(root, work, release(), tree, downloads);
  }

  private static Path cacheFolder() {
    Path home = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
    // The XDG specification says to ignore a value that is empty or relative.
    Path chosen = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
    return (chosen.isAbsolute() ? chosen : home.resolve(".cache")).resolve("firesteel");
  }
}
