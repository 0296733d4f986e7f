package firesteel.build.export;

import firesteel.build.feature.Feature;
import firesteel.build.feature.Features;
import firesteel.build.feature.Request;
import firesteel.build.lock.Line;
import firesteel.build.system.BuildException;
import firesteel.build.system.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Patches for Spark's repository: one feature, after those that it requires, as a stack of pull
 * requests, or else all features as one series.
 */
public final class Export {
  /** Brings the Python messages in a tree up to its changed .proto files. */
  public interface Stubs {
    void regenerate(Path tree, Path protoRoot, List<String> protos) throws IOException;
  }

  private static final String ALL = "all";

  private final Path root;
  private final Line line;
  private final String name;
  private final List<Feature> others;
  private final Contents contents;
  private final SortedMap<String, String> aliases = new TreeMap<>();
  private final List<Step> stack = new ArrayList<>();

  /** One for each step of a stack. The whole fork is built and not submitted, and has none. */
  private final List<PullRequest> texts = new ArrayList<>();

  private final int merged;

  /**
   * @param name a feature's, or {@code all}
   * @param merged how many of the stack's first requests the base has already
   */
  public Export(Path root, Line line, String name, int merged) throws IOException {
    Features features = Features.read(root);
    List<Feature> chosen =
        name.equals(ALL)
            ? features.all().stream().filter(Feature::isExported).toList()
            : features.withRequired(features.named(name));
    this.root = root;
    this.line = line;
    this.name = name;
    this.merged = merged;
    this.others = features.all().stream().filter(feature -> !chosen.contains(feature)).toList();
    this.contents = Contents.of(chosen, root, line.name());
    chosen.forEach(feature -> aliases.putAll(feature.aliases()));
    refuseStrayFiles(features.strayFiles(root));
    for (Feature feature : chosen) {
      if (!feature.isExported()) {
        throw refusal(
            "features/%s/feature.toml says `exported = false`.".formatted(feature.name()),
            "name a feature that is for upstream.");
      }
    }
    if (contents.patches().isEmpty()
        || (!name.equals(ALL) && features.named(name).requests(line.name()).isEmpty())) {
      throw refusal(
          "no patch in patches/%s that is for upstream has it in its `Feature:` trailer."
              .formatted(line.name()),
          "choose a line that has the feature, or run `./build.sh save`.");
    }
    if (name.equals(ALL)) {
      Contents.of(features.all(), root, line.name())
          .requireEveryPatchIn(root.resolve("patches").resolve(line.name()));
      stack.add(Step.wholeFork(contents));
    } else {
      for (Feature feature : chosen) {
        stackUp(feature);
      }
    }
    if (merged < 0 || merged >= stack.size()) {
      throw refusal(
          "--merged is %s, and its stack ends with request %s.".formatted(merged, stack.size()),
          "give a number from 0 to %s.".formatted(stack.size() - 1));
    }
  }

  /** The steps that it writes, in order. */
  List<Step> steps() {
    return stack.subList(merged, stack.size());
  }

  public void requireRequest(int number) {
    if (number <= merged || number > stack.size()) {
      throw refusal(
          "it has no request " + number + " to check.",
          "give --only a number from %s to %s.".formatted(merged + 1, stack.size()));
    }
  }

  /** The export's files by their paths in it, with one character for each byte. */
  public SortedMap<String, String> files(BaseCommit base, Stubs stubs, Path scratch)
      throws IOException {
    Progress.step("Applying the patches to " + base.description());
    Draft draft = new Draft(scratch, base);
    Series series = new Series(root, line, draft, stubs, !name.equals(ALL));
    SortedMap<String, String> files = new TreeMap<>();
    aliases.values().removeIf(original -> !Files.exists(draft.path().resolve(original)));
    String notes;
    if (name.equals(ALL)) {
      String start = draft.head();
      series.add(contents, "Add the implementation");
      files.putAll(draft.formatPatchesAfter(start));
      notes = Notes.forBuilder(base, series.takeLeftToDo());
    } else {
      Notes forStack = new Notes(base);
      for (Step step : steps()) {
        files.putAll(filesOf(step, draft, series, forStack));
      }
      notes = forStack.forSubmitter(series.moves());
    }

    Leaks leaks = new Leaks(files);
    leaks.refuseOurName();
    leaks.refuseFormerNumbers(series.moves());
    for (Feature other : others) {
      Contents theirs = Contents.of(List.of(other), root, line.name());
      leaks.refuseNamesOf(other.name(), theirs, contents, draft);
    }
    files.put(Notes.FILE, TextFiles.encoded(notes + Notes.linksToAdd(aliases)));
    return files;
  }

  private SortedMap<String, String> filesOf(Step step, Draft draft, Series series, Notes notes)
      throws IOException {
    PullRequest text = texts.get(step.number() - 1);
    String before = draft.head();
    series.add(step.contents(), text.subject());
    SortedMap<String, String> files = new TreeMap<>();
    draft
        .formatPatchesAfter(before)
        .forEach((patch, content) -> files.put(step.folder() + "/" + patch, content));
    if (files.isEmpty()) {
      Progress.warn(step.folder() + " is left out: upstream has all of it.");
      return files;
    }
    stack.subList(step.number(), stack.size()).forEach(new Leaks(files)::refuseImportsOf);
    long lines = step.contents().linesToReview();
    if (lines > Contents.MOST_LINES) {
      Progress.warn(
          "%s has %s lines to review. Split it into requests of about 1,000 or less."
              .formatted(step.folder(), lines));
    }
    files.put(step.folder() + "/" + PullRequest.FILE, TextFiles.encoded(text.text(step, texts)));
    notes.add(step, text, series.takeLeftToDo());
    return files;
  }

  private void stackUp(Feature feature) throws IOException {
    for (Request request : feature.requests(line.name())) {
      stack.add(
          new Step(stack.size() + 1, request.name(), Contents.of(request, root, line.name())));
      texts.add(PullRequest.read(request.text()));
    }
  }

  /** Such a file is built, so the feature may well need it. */
  private void refuseStrayFiles(List<Path> files) {
    if (!files.isEmpty()) {
      throw refusal(
          "no feature, and so no request, claims these files:\n"
              + String.join("\n", files.stream().map(Path::toString).toList()),
          "match each in the `overlay` of a features/*/feature.toml.");
    }
  }

  private BuildException refusal(String cause, String fix) {
    return new BuildException(
        "cannot export %s from line %s.".formatted(name, line.name()), cause, fix);
  }
}
