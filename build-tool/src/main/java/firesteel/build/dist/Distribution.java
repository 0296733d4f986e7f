package firesteel.build.dist;

import firesteel.build.fetch.Release;
import firesteel.build.overlay.Overlay;
import firesteel.build.system.Archives;
import firesteel.build.system.Fingerprint;
import firesteel.build.system.Folders;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/** The tarball of one line: the official release, the overlay, and Firesteel's own files. */
public final class Distribution {
  private static final List<String> SHIPPED = List.of("LICENSE", "NOTICE", "examples");

  /** Files that say which lines have a feature, for a release without a file of the same name. */
  private static final String STAND_INS = "stand-ins";

  private final Path root;
  private final Path work;
  private final Release release;
  private final String name;

  public Distribution(Path root, Path work, Release release) {
    this.root = root;
    this.work = work;
    this.release = release;
    this.name = "firesteel-" + release.line().spark() + "-bin";
  }

  /** The name of the tarball's one top folder. */
  public String name() {
    return name;
  }

  public Path tarball() {
    return root.resolve("dist").resolve(name + ".tgz");
  }

  /** Does nothing if the tarball that these inputs gave is still there, untouched. */
  public void build(Overlay overlay) throws IOException {
    Fingerprint fingerprint = new Fingerprint().text(overlay.fingerprint());
    fingerprint.files(root.resolve("build-tool/src/main")).files(root.resolve(STAND_INS));
    for (String shipped : SHIPPED) {
      fingerprint.files(root.resolve(shipped));
    }
    String inputs = fingerprint.finish();
    Path stamp = work.resolve("dist.stamp");
    if (!Folders.holds(stamp, inputs + outputs())) {
      Files.deleteIfExists(stamp);
      write(overlay);
      Files.writeString(stamp, inputs + outputs());
    }
  }

  public Path unpack(Path folder) throws IOException {
    return Folders.derive(
        folder,
        Files.readString(checksumFile()),
        fresh -> {
          Progress.step("Unpacking " + tarball().getFileName());
          Archives.unpackTarball(tarball(), fresh, Optional::of);
        });
  }

  /** Every file that belongs in the tarball, by name. Changed archives go into the folder. */
  public SortedMap<String, Path> contents(Overlay overlay, Path staging) throws IOException {
    Image image = new Image(release.home());
    for (var change : overlay.build()) {
      image.add(change.getKey(), change.getValue());
    }
    for (var file : ownFiles(staging).entrySet()) {
      image.add(file.getKey(), file.getValue());
    }
    return image.finish(staging);
  }

  /** The files that are the distribution's own and no feature's, by name. */
  public SortedMap<String, Path> ownFiles(Path staging) throws IOException {
    SortedMap<String, Path> files = new TreeMap<>();
    for (String shipped : SHIPPED) {
      for (Path file : Folders.sourceFiles(root.resolve(shipped)).values()) {
        files.put(root.relativize(file).toString(), file);
      }
    }
    Folders.sourceFiles(root.resolve(STAND_INS)).entrySet().stream()
        .filter(file -> !Files.exists(release.home().resolve(file.getKey())))
        .forEach(file -> files.put(file.getKey(), file.getValue()));
    String description =
        "Firesteel %s, a distribution of Apache Spark\n%s"
            .formatted(
                getClass().getPackage().getImplementationVersion(),
                Files.readString(release.home().resolve("RELEASE")));
    files.put("RELEASE", Files.writeString(staging.resolve("RELEASE"), description));
    return files;
  }

  private Path checksumFile() {
    return tarball().resolveSibling(name + ".tgz.sha512");
  }

  private String outputs() throws IOException {
    Fingerprint fingerprint = new Fingerprint().files(checksumFile());
    if (Files.exists(tarball())) {
      fingerprint.text(Files.size(tarball())).text(Files.getLastModifiedTime(tarball()));
    }
    return fingerprint.finish();
  }

  private void write(Overlay overlay) throws IOException {
    Path staging = Folders.fresh(work.resolve("staging"));
    SortedMap<String, Path> files = contents(overlay, staging);
    Progress.step("Packing " + tarball());
    Folders.replace(
        tarball(),
        partial -> {
          Archives.writeTarball(partial, name, files);
          Files.deleteIfExists(checksumFile());
        });
    String sha512 = new DigestUtils(DigestUtils.getSha512Digest()).digestAsHex(tarball());
    String checksum = sha512 + "  " + tarball().getFileName() + "\n";
    Folders.replace(checksumFile(), partial -> Files.writeString(partial, checksum));
    Folders.delete(staging);
  }
}
