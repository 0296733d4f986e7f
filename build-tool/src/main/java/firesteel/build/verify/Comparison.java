package firesteel.build.verify;

import firesteel.build.system.Archives;
import firesteel.build.system.Fingerprint;
import firesteel.build.verify.Difference.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/**
 * One file in three versions, each null if it is absent. A difference from the official version is
 * accounted for if the build makes the very same one, and a feature's source explains it.
 *
 * @param found the tarball's version
 */
record Comparison(String name, Path official, Path built, Path found, Origins origins) {
  /** What Maven puts into any jar. In a new jar it belongs to those that own the rest. */
  private static final String JAR_METADATA = ".*/|META-INF/(MANIFEST\\.MF|maven/.*)";

  private static final String UNREADABLE = "unreadable";

  List<Difference> differences() throws IOException {
    if (isSame(official, built) && isSame(built, found)) {
      return List.of();
    }
    if (built != null && found != null && name.matches(".*\\.(jar|zip)")) {
      return ofArchive();
    }
    return judge(name, digest(official), digest(built), digest(found), origins.ofFile(name))
        .stream()
        .toList();
  }

  private List<Difference> ofArchive() throws IOException {
    Map<String, List<String>> inOfficial = official == null ? Map.of() : entries(official);
    Map<String, List<String>> inBuilt = entries(built);
    boolean asBuilt = isSame(built, found);
    Map<String, List<String>> inFound;
    try {
      inFound = asBuilt ? inBuilt : entries(found);
    } catch (IOException e) {
      return List.of(Difference.unaccounted(Kind.CHANGED, name, "not a readable archive"));
    }
    Map<String, Set<String>> owners = new HashMap<>();
    Archives.readZip(built, entry -> !inBuilt.get(entry).equals(inOfficial.get(entry)))
        .forEach((entry, content) -> owners.put(entry, origins.ofEntry(name, entry, content)));
    List<Difference> differences = new ArrayList<>();
    if (official == null) {
      Set<String> ofJar = new HashSet<>(origins.ofFile(name));
      owners.values().forEach(ofJar::addAll);
      inBuilt.keySet().stream()
          .filter(entry -> entry.matches(JAR_METADATA))
          .forEach(entry -> owners.put(entry, ofJar));
      differences.add(new Difference(Kind.ADDED, name, ofJar, ""));
    }
    Set<String> entries = new TreeSet<>(inOfficial.keySet());
    entries.addAll(inBuilt.keySet());
    entries.addAll(inFound.keySet());
    for (String entry : entries) {
      String place = name + "!/" + entry;
      List<String> copies = inFound.get(entry);
      if (copies != null && copies.size() > 1 && !copies.equals(inOfficial.get(entry))) {
        differences.add(Difference.unaccounted(Kind.ADDED, place, "a second entry of this name"));
      } else {
        Set<String> ofEntry = owners.getOrDefault(entry, Set.of());
        judge(place, inOfficial.get(entry), inBuilt.get(entry), copies, ofEntry)
            .ifPresent(differences::add);
      }
    }
    // Equal entries prove too little: readers of zip files disagree on what a crafted one holds.
    if (differences.isEmpty() || (!asBuilt && inFound.equals(inBuilt))) {
      differences.add(Difference.unaccounted(Kind.CHANGED, name, "bytes outside its entries"));
    }
    return differences;
  }

  /** Takes the digests of a file or an entry, each null if it is absent. */
  private static Optional<Difference> judge(
      String place, Object official, Object built, Object found, Set<String> owners) {
    boolean buildChangesIt = !Objects.equals(official, built);
    if (!Objects.equals(built, found)) {
      Kind kind = Kind.between(Objects.equals(official, found) ? built : official, found);
      String note = buildChangesIt ? "not as this checkout builds it" : "";
      return Optional.of(Difference.unaccounted(kind, place, note));
    }
    if (!buildChangesIt) {
      return Optional.empty();
    }
    String note = owners.isEmpty() ? "built so, but from no feature's source" : "";
    return Optional.of(new Difference(Kind.between(official, found), place, owners, note));
  }

  /** The digests of an archive's entries by name, since a name can occur more than once. */
  private static Map<String, List<String>> entries(Path archive) throws IOException {
    Map<String, List<String>> digests = new HashMap<>();
    try (ZipFile zip = ZipFile.builder().setPath(archive).get()) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        digests.computeIfAbsent(entry.getName(), n -> new ArrayList<>()).add(digest(zip, entry));
      }
    }
    return digests;
  }

  private static String digest(ZipFile zip, ZipArchiveEntry entry) {
    // Java reads no other method, and the library needs further jars for some.
    if (entry.getMethod() != ZipEntry.STORED && entry.getMethod() != ZipEntry.DEFLATED) {
      return UNREADABLE;
    }
    try (InputStream content = zip.getInputStream(entry)) {
      return DigestUtils.sha256Hex(content);
    } catch (IOException e) {
      return UNREADABLE;
    }
  }

  private static String digest(Path file) throws IOException {
    return file == null ? null : Fingerprint.sha256(file);
  }

  private static boolean isSame(Path one, Path other) throws IOException {
    return one != null && other != null && Files.mismatch(one, other) == -1;
  }
}
