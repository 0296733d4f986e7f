package firesteel.build.rebase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import firesteel.build.protocol.ProtoScope;
import firesteel.build.protocol.ProtoScope.Member;
import firesteel.build.rebase.Plan.Step;
import firesteel.build.series.Git;
import firesteel.build.system.Folders;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;

/** Finds the protocol fields, error conditions, confs and files of ours that upstream now has. */
record Collisions(Git git, String from, String onto) {
  private static final String PROTOCOL = ".*\\.proto";
  private static final String CATALOGUE = ".*/error-(conditions|classes)\\.json";
  private static final String CODE = ".*\\.(java|scala|py)";
  private static final String TEST = "(.*/)?tests?/.*";
  private static final Pattern CONF = Pattern.compile("\"(spark(\\.[\\w-]+)+)\"");
  private static final Pattern UNIT =
      Pattern.compile(".*?/((?:org/apache|pyspark)/.*)\\.(?:java|scala|py)");

  List<String> find(List<Step> steps, Path root) throws IOException {
    List<String> upstreamFiles =
        git.names("ls-tree", "-r", "--name-only", onto).stream()
            .filter(file -> !file.matches(TEST))
            .toList();
    List<String> found = new ArrayList<>();
    Map<String, String> confs = confsInOverlay(root);
    for (Step step : steps) {
      String commit = step.commit();
      for (String file : git.names("diff", "--name-only", commit + "^", commit)) {
        if (file.matches(PROTOCOL)) {
          found.addAll(inProtocol(step, file, upstreamFiles));
        } else if (file.matches(CATALOGUE)) {
          found.addAll(inCatalogue(step, file, upstreamFiles));
        } else if (file.matches(CODE)) {
          Set<String> added = confsIn(read(commit, file));
          added.removeAll(confsIn(read(commit + "^", file)));
          added.forEach(conf -> confs.put(conf, step.patch()));
        }
      }
    }
    found.addAll(amongConfs(confs));
    found.addAll(amongFiles(root, upstreamFiles));
    return found;
  }

  private List<String> inProtocol(Step step, String file, List<String> upstreamFiles)
      throws IOException {
    Map<String, ProtoScope> before = ProtoScope.parse(read(step.commit() + "^", file));
    Map<String, ProtoScope> after = ProtoScope.parse(read(step.commit(), file));
    List<String> found = new ArrayList<>();
    for (String other : upstreamFiles) {
      // The files of one package share a folder's name, wherever a release keeps that folder.
      if (other.matches(PROTOCOL) && folderName(other).equals(folderName(file))) {
        for (ProtoScope theirs : ProtoScope.parse(read(onto, other)).values()) {
          ProtoScope ours = after.get(theirs.name);
          if (ours != null && !before.containsKey(ours.name)) {
            found.add(sameName("protocol type", ours.name, step.patch(), other));
          } else if (ours != null) {
            for (Member field : ours.members) {
              rivalOf(field, theirs)
                  .filter(unused -> !before.get(ours.name).declares(field.name()))
                  .map(
                      rival ->
                          "protocol field %s (%s): upstream has %s in %s"
                              .formatted(describe(ours, field), step.patch(), rival, other))
                  .ifPresent(found::add);
            }
          }
        }
      }
    }
    return found;
  }

  private static Optional<String> rivalOf(Member field, ProtoScope upstream) {
    return upstream.members.stream()
        .filter(other -> other.name().equals(field.name()) || other.number() == field.number())
        .map(other -> describe(upstream, other))
        .findFirst()
        .or(() -> Optional.of("reserved it").filter(unused -> upstream.isTaken(field.number())));
  }

  private static String describe(ProtoScope scope, Member field) {
    return "%s.%s = %d".formatted(scope.name, field.name(), field.number());
  }

  /** The overlay's class or module would take the place of upstream's in the tarball. */
  private List<String> amongFiles(Path root, List<String> upstreamFiles) throws IOException {
    Map<String, String> upstream = new TreeMap<>();
    upstreamFiles.forEach(file -> unitOf(file).ifPresent(unit -> upstream.put(unit, file)));
    // One that the pinned release has too is a stand-in, for another jar.
    git.names("ls-tree", "-r", "--name-only", from)
        .forEach(file -> unitOf(file).ifPresent(upstream::remove));
    List<String> found = new ArrayList<>();
    for (String name : codeInOverlay(root).keySet()) {
      unitOf(name)
          .filter(upstream::containsKey)
          .ifPresent(unit -> found.add(sameName("file", unit, name, upstream.get(unit))));
    }
    return found;
  }

  private static Optional<String> unitOf(String file) {
    return Optional.of(UNIT.matcher(file)).filter(Matcher::matches).map(unit -> unit.group(1));
  }

  private List<String> inCatalogue(Step step, String file, List<String> upstreamFiles)
      throws IOException {
    Set<String> ours = conditions(step.commit(), file);
    ours.removeAll(conditions(step.commit() + "^", file));
    List<String> found = new ArrayList<>();
    for (String other : upstreamFiles) {
      if (other.matches(CATALOGUE)) {
        conditions(onto, other).stream()
            .filter(ours::contains)
            .forEach(name -> found.add(sameName("error condition", name, step.patch(), other)));
      }
    }
    return found;
  }

  /** A key is ours if the pinned release's code does not have it. */
  private List<String> amongConfs(Map<String, String> owners) throws IOException {
    Map<String, String> upstream = confsAt(onto);
    upstream.keySet().retainAll(owners.keySet());
    if (!upstream.isEmpty()) {
      upstream.keySet().removeAll(confsAt(from).keySet());
    }
    return upstream.keySet().stream()
        .map(conf -> sameName("conf", conf, owners.get(conf), upstream.get(conf)))
        .toList();
  }

  /** Each key that the commit's code spells out, with a file that does. */
  private Map<String, String> confsAt(String commit) throws IOException {
    Map<String, String> files = new TreeMap<>();
    String hits =
        git.answer(
                "grep",
                "-zoE",
                "\"spark(\\.[[:alnum:]_-]+)+\"",
                commit,
                "--",
                "*.java",
                "*.scala",
                "*.py")
            .orElse("");
    for (String hit : hits.lines().toList()) {
      String file = hit.substring(commit.length() + 1, hit.indexOf('\0'));
      if (!file.matches(TEST)) {
        confsIn(hit).forEach(conf -> files.put(conf, file));
      }
    }
    return files;
  }

  private static Map<String, String> confsInOverlay(Path root) throws IOException {
    Map<String, String> owners = new TreeMap<>();
    for (var file : codeInOverlay(root).entrySet()) {
      confsIn(new String(Files.readAllBytes(file.getValue()), UTF_8))
          .forEach(conf -> owners.put(conf, file.getKey()));
    }
    return owners;
  }

  private static Map<String, Path> codeInOverlay(Path root) throws IOException {
    Map<String, Path> code = new TreeMap<>();
    for (var file : Folders.sourceFiles(root.resolve("overlay-modules")).entrySet()) {
      if (file.getKey().matches("[^/]+/src/" + CODE) && !file.getKey().matches(TEST)) {
        code.put("overlay-modules/" + file.getKey(), file.getValue());
      }
    }
    return code;
  }

  private static Set<String> confsIn(String code) {
    return new TreeSet<>(CONF.matcher(code).results().map(conf -> conf.group(1)).toList());
  }

  private Set<String> conditions(String commit, String file) throws IOException {
    Set<String> names = new TreeSet<>();
    try {
      addConditions("", JsonParser.parseString(read(commit, file)), names);
    } catch (JsonParseException e) {
      Progress.warn("%s is not JSON in commit %s, so it is not compared.".formatted(file, commit));
    }
    return names;
  }

  private static void addConditions(String prefix, JsonElement conditions, Set<String> names) {
    if (conditions != null && conditions.isJsonObject()) {
      for (var condition : conditions.getAsJsonObject().entrySet()) {
        String name = prefix + condition.getKey();
        names.add(name);
        if (condition.getValue().isJsonObject()) {
          // As the JVM's catalogue spells it, and as Python's does.
          for (String key : List.of("subClass", "sub_class")) {
            addConditions(name + ".", condition.getValue().getAsJsonObject().get(key), names);
          }
        }
      }
    }
  }

  private static String sameName(String kind, String name, String owner, String file) {
    return "%s %s (%s): upstream has it in %s".formatted(kind, name, owner, file);
  }

  private static String folderName(String file) {
    return FilenameUtils.getName(FilenameUtils.getPathNoEndSeparator(file));
  }

  private String read(String commit, String file) throws IOException {
    return git.answer("cat-file", "blob", commit + ":" + file).orElse("");
  }
}
