package firesteel.build.export;

import firesteel.build.export.FieldNumbers.Move;
import firesteel.build.feature.Feature;
import firesteel.build.feature.Features;
import firesteel.build.lock.Line;
import firesteel.build.overlay.OverlayModule;
import firesteel.build.system.BuildException;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** One feature, or all of them, as patches for Spark's repository. */
public final class Export {
  /** Brings the Python messages in a tree up to its changed .proto files. */
  public interface Stubs {
    void regenerate(Path tree, Path protoRoot, List<String> protos) throws IOException;
  }

  private static final String ALL = "all";
  private static final String CONNECT_PROTOS = "/src/main/protobuf/spark/connect/";

  private final Path root;
  private final Line line;
  private final List<Feature> others;
  private final Contents contents;

  /** Empty for the whole fork, which is built and not submitted. */
  private final Optional<PullRequest> pullRequest;

  /** Takes a feature's name, or {@code all}. */
  public Export(Path root, Line line, String name) throws IOException {
    Features features = Features.read(root);
    List<Feature> chosen = name.equals(ALL) ? features.all() : List.of(features.named(name));
    this.root = root;
    this.line = line;
    this.others = features.all().stream().filter(feature -> !chosen.contains(feature)).toList();
    this.contents = Contents.of(chosen, root, line);
    this.pullRequest =
        name.equals(ALL)
            ? Optional.empty()
            : Optional.of(PullRequest.of(chosen.get(0)).listing(contents));
    if (contents.patches().isEmpty()) {
      throw new BuildException(
          "cannot export %s from line %s.".formatted(name, line.name()),
          "no patch in patches/%s has it in its `Feature:` trailer.".formatted(line.name()),
          "choose a line that has the feature, or run `./build.sh save`.");
    }
    if (name.equals(ALL)) {
      contents.requireEveryPatchIn(root.resolve("patches").resolve(line.name()));
    }
  }

  Contents contents() {
    return contents;
  }

  /** The export's files by name, with one character for each byte. */
  public SortedMap<String, String> files(BaseCommit base, Stubs stubs, Path scratch)
      throws IOException {
    Progress.step("Applying the patches to " + base.description());
    Draft draft = new Draft(scratch, base);
    List<Move> moves = List.of();
    for (String commit : draft.replay(contents.patches())) {
      String message = draft.takeFilesOf(commit);
      // The fork keeps its numbers, so that a build of it speaks to the tarball's clients.
      if (pullRequest.isPresent()) {
        moves = renumber(draft);
      }
      draft.commit(message);
    }
    regenerateStubs(draft, stubs);
    UpstreamLists lists = new UpstreamLists(draft.path());
    addCode(draft, lists);
    addTests(draft, lists);

    SortedMap<String, String> files = draft.formatPatches();
    pullRequest.ifPresent(request -> files.put(PullRequest.FILE, request.text()));
    Leaks leaks = new Leaks(files);
    leaks.refuseOurName();
    leaks.refuseFormerNumbers(moves);
    for (Feature other : others) {
      leaks.refuseNamesOf(other.name(), Contents.of(List.of(other), root, line), contents, draft);
    }
    Notes notes = new Notes(base, moves, lists.leftToDo());
    files.put(Notes.FILE, pullRequest.isPresent() ? notes.forSubmitter() : notes.forBuilder());
    return files;
  }

  private static List<Move> renumber(Draft draft) throws IOException {
    List<Move> moves = new ArrayList<>();
    for (var file : draft.changedFiles().entrySet()) {
      if (file.getKey().endsWith(".proto")) {
        FieldNumbers renumbered =
            FieldNumbers.renumber(
                draft.upstreamText(file.getKey()), Files.readString(file.getValue()));
        Files.writeString(file.getValue(), renumbered.text());
        moves.addAll(renumbered.moves());
      }
    }
    return moves;
  }

  private static void regenerateStubs(Draft draft, Stubs stubs) throws IOException {
    List<Path> protos =
        draft.changedFiles().entrySet().stream()
            .filter(file -> file.getKey().contains(CONNECT_PROTOS))
            .map(file -> file.getValue())
            .toList();
    if (!protos.isEmpty()) {
      Path protoRoot = protos.get(0).resolve("../../..").normalize();
      List<String> names = protos.stream().map(p -> protoRoot.relativize(p).toString()).toList();
      stubs.regenerate(draft.path(), protoRoot, names);
      draft.commit("[PYTHON][CONNECT] Regenerate the protocol's stubs");
    }
  }

  private void addCode(Draft draft, UpstreamLists lists) throws IOException {
    add(contents.code(), draft.path(), lists);
    for (OverlayModule module : OverlayModule.readAll(root, line.name())) {
      if (module.upstreamNeeds().isPresent()
          && contents.code().stream().anyMatch(file -> module.compiles(file.path()))) {
        lists.addDependencyOf(module, module.upstreamNeeds().get());
      }
    }
    draft.commit("Add the implementation\n\nThe preceding changes call it, and compile with it.");
  }

  private void addTests(Draft draft, UpstreamLists lists) throws IOException {
    add(contents.tests(), draft.path(), lists);
    for (String test : contents.pythonTests()) {
      lists.addTestModule(test);
    }
    draft.commit("Add tests");
  }

  private static void add(List<Addition> files, Path tree, UpstreamLists lists) throws IOException {
    Path python = tree.resolve("python");
    List<Path> newPackages = new ArrayList<>();
    for (Addition file : files) {
      Path folder = tree.resolve(file.path()).getParent();
      for (; file.isPython() && !Files.exists(folder); folder = folder.getParent()) {
        newPackages.add(folder);
      }
      file.writeInto(tree);
    }
    for (Path folder : newPackages.stream().sorted().toList()) {
      if (!Files.exists(folder.resolve("__init__.py"))) {
        Files.writeString(folder.resolve("__init__.py"), LicenceHeader.HASH.comment());
      }
      lists.addPackage(python.relativize(folder).toString().replace('/', '.'));
    }
  }
}
