package firesteel.build.dist;

import firesteel.build.fetch.Release;
import firesteel.build.system.Archives;
import firesteel.build.system.BuildException;
import firesteel.build.system.Fingerprint;
import firesteel.build.system.Folders;
import firesteel.build.system.Progress;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipException;

/**
 * The official files that the overlay is laid over.
 *
 * @param suffix what follows {@code -bin} in the name of an official tarball
 * @param fingerprint covers what the lock does not
 */
public record Base(Path home, String suffix, String fingerprint) {
  private static final Pattern TOP_FOLDER = Pattern.compile("spark-.+?-bin(-[\\w.-]+)");
  private static final int FAULTS_SHOWN = 5;

  /** The pyspark package that the lock pins. */
  public static Base of(Release release) {
    return new Base(release.home(), "", "");
  }

  /** Unpacks an official tarball of the release into the folder. */
  public static Base unpack(Path tarball, Release release, Path folder) throws IOException {
    String spark = release.line().spark();
    Matcher top;
    try {
      top = TOP_FOLDER.matcher(Archives.topFolder(tarball));
      if (!top.matches()) {
        throw refusal(tarball, spark, "its top folder is not named spark-<version>-bin-<name>.");
      }
      Progress.step("Unpacking " + tarball);
      Archives.unpackTarball(tarball, Folders.fresh(folder), Optional::of);
    } catch (NoSuchFileException e) {
      throw refusal(tarball, spark, "there is no such file.");
    } catch (ZipException | EOFException e) {
      throw refusal(tarball, spark, "it is damaged, cut short, or no gzipped tarball.");
    }
    for (var jar : release.line().jars().values()) {
      Path added = folder.resolve("jars").resolve(jar.fileName());
      if (!Files.exists(added)) {
        Folders.copy(release.home().resolve(folder.relativize(added)), added);
      }
    }
    Base base = new Base(folder, top.group(1), Fingerprint.sha256(tarball));
    SortedSet<String> jars = new TreeSet<>(Folders.files(release.home()).keySet());
    jars.addAll(Folders.files(folder).keySet());
    jars.removeIf(name -> !name.matches("jars/.*\\.jar"));
    List<String> faults = base.differences(release, jars);
    if (!faults.isEmpty()) {
      throw refusal(tarball, spark, "its jars are not the lock's:\n" + firstOf(faults));
    }
    return base;
  }

  /** A patch was made for the lock's version of a file, and would undo any other change to it. */
  void requireOfficial(Release release, Collection<String> replaced) throws IOException {
    List<String> faults = differences(release, replaced);
    if (!faults.isEmpty()) {
      throw new BuildException(
          "cannot lay Firesteel over this base.",
          "files that it replaces are not the official ones:\n" + firstOf(faults),
          "pass --base a tarball as Apache published it.");
    }
  }

  private List<String> differences(Release release, Collection<String> names) throws IOException {
    SortedMap<String, Path> official = Folders.files(release.home());
    List<String> faults = new ArrayList<>();
    for (String name : names) {
      Path found = home.resolve(name);
      if (Files.exists(found) != official.containsKey(name)) {
        faults.add(name + (official.containsKey(name) ? " is missing" : " is not in the release"));
      } else if (Files.exists(found) && Files.mismatch(found, official.get(name)) != -1) {
        faults.add(name + " has other bytes");
      }
    }
    return faults;
  }

  private static String firstOf(List<String> faults) {
    int more = faults.size() - FAULTS_SHOWN;
    return String.join("\n", more > 0 ? faults.subList(0, FAULTS_SHOWN) : faults)
        + (more > 0 ? "\nand " + more + " more" : "");
  }

  private static BuildException refusal(Path tarball, String spark, String cause) {
    return new BuildException(
        "cannot use " + tarball + " as the base.",
        cause,
        "name Apache's spark-%s-bin-hadoop3.tgz, or choose another release with --line."
            .formatted(spark));
  }
}
