package firesteel.build.dist;

import com.google.gson.GsonBuilder;
import firesteel.build.system.Fingerprint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;

/**
 * A CycloneDX 1.6 bill of materials: each jar and Python archive, and what is shaded into it. It
 * has no time or serial number, so that one commit always gives the same bytes.
 *
 * @param files those of the tarball, by name
 * @param changed the names of those that are not the official release's
 */
record Sbom(String spark, SortedMap<String, Path> files, Set<String> changed) {
  private static final Pattern NAME_AND_VERSION = Pattern.compile("(.+?)-(\\d.*?)(-src)?");

  String json() throws IOException {
    Set<Coordinates> dependencies = new LinkedHashSet<>();
    for (var file : files.entrySet()) {
      if (file.getKey().matches("jars/(.*/)?spark-[^/]*\\.jar")) {
        dependencies.addAll(Coordinates.neededBy(file.getValue()));
      }
    }
    List<Object> components = new ArrayList<>();
    for (var file : files.entrySet()) {
      if (file.getKey().matches("(jars|yarn|examples/jars)/.*\\.jar|python/lib/[^/]*\\.zip")) {
        components.add(component(file.getKey(), file.getValue(), dependencies));
      }
    }
    Map<String, Object> product =
        object("type", "application", "name", "firesteel", "version", Version.forPip(spark));
    product.put("licenses", List.of(object("license", object("id", "Apache-2.0"))));
    Map<String, Object> bom = object("bomFormat", "CycloneDX", "specVersion", "1.6", "version", 1);
    bom.putAll(object("metadata", object("component", product), "components", components));
    return new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(bom) + "\n";
  }

  private Map<String, Object> component(String name, Path file, Set<Coordinates> dependencies)
      throws IOException {
    String fileName = FilenameUtils.getName(name);
    List<Coordinates> inside = new ArrayList<>(Coordinates.containedIn(file));
    Optional<Coordinates> own =
        inside.stream()
            .filter(each -> each.names(fileName))
            .findFirst()
            .or(() -> dependencies.stream().filter(each -> each.names(fileName)).findFirst());
    own.ifPresent(inside::remove);
    inside.removeIf(each -> each.group().equals("firesteel"));

    Map<String, Object> component = own.map(Sbom::library).orElseGet(() -> byFileName(fileName));
    component.put("bom-ref", name);
    component.put("hashes", List.of(object("alg", "SHA-256", "content", Fingerprint.sha256(file))));
    if (changed.contains(name)) {
      component.put("pedigree", object("notes", "Changed or added by Firesteel."));
    }
    if (!inside.isEmpty()) {
      component.put("components", inside.stream().distinct().map(Sbom::library).toList());
    }
    return component;
  }

  private static Map<String, Object> library(Coordinates jar) {
    Map<String, Object> library = library(jar.artifact(), jar.version());
    library.putAll(object("group", jar.group(), "purl", jar.packageUrl()));
    return library;
  }

  /** A jar that nothing names gets no package URL, since its group would be a guess. */
  private Map<String, Object> byFileName(String fileName) {
    String stem = FilenameUtils.getBaseName(fileName);
    Matcher parts = NAME_AND_VERSION.matcher(stem);
    Map<String, Object> library =
        parts.matches() ? library(parts.group(1), parts.group(2)) : object("name", stem);
    library.put("type", "library");
    if (stem.equals("pyspark")) {
      library.put("version", spark);
    }
    if (fileName.endsWith(".zip") && library.containsKey("version")) {
      library.put("purl", "pkg:pypi/%s@%s".formatted(library.get("name"), library.get("version")));
    }
    return library;
  }

  private static Map<String, Object> library(String name, String version) {
    return object("type", "library", "name", name, "version", version);
  }

  /** Sorted, since the order of {@code Map.of} differs from run to run. */
  private static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new TreeMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      object.put((String) keysAndValues[i], keysAndValues[i + 1]);
    }
    return object;
  }
}
