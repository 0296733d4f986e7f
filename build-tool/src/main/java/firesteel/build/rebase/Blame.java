package firesteel.build.rebase;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The patches and the overlay files that a failed build's errors name. */
record Blame(List<Suspect> suspects, List<String> overlayFiles) {
  private static final Pattern OVERLAY_FILE =
      Pattern.compile("overlay-modules/\\S+\\.(java|scala)\\b");

  record Suspect(String patch, String commit, List<String> files) {}

  static Blame of(Replay replay, List<String> output, String reason) throws IOException {
    String errors =
        output.stream().filter(line -> line.contains("ERROR")).collect(joining("\n"))
            + "\n"
            + reason;
    List<Suspect> suspects = new ArrayList<>();
    for (Plan.Step step : replay.plan().steps()) {
      Optional<String> commit = replay.commitOf(step);
      if (commit.isPresent()) {
        List<String> files =
            replay.filesOf(commit.get()).stream().filter(file -> names(errors, file)).toList();
        if (!files.isEmpty()) {
          suspects.add(new Suspect(step.patch(), commit.get(), files));
        }
      }
    }
    return new Blame(
        suspects,
        OVERLAY_FILE.matcher(errors).results().map(MatchResult::group).distinct().toList());
  }

  List<String> patches() {
    return suspects.stream().map(Suspect::patch).toList();
  }

  Optional<String> commit() {
    return suspects.size() == 1 ? Optional.of(suspects.get(0).commit()) : Optional.empty();
  }

  String describe() {
    StringBuilder text = new StringBuilder();
    for (Suspect suspect : suspects) {
      text.append("The errors name files of ").append(suspect.patch()).append(":\n");
      suspect.files().forEach(file -> text.append("  ").append(file).append('\n'));
    }
    text.append(overlayFiles.isEmpty() ? "" : "The errors name files of the overlay:\n");
    overlayFiles.forEach(file -> text.append("  ").append(file).append('\n'));
    return text.toString();
  }

  /** Compilers give a whole path, and protoc the part below its root. */
  private static boolean names(String errors, String file) {
    return errors.contains(file.endsWith(".proto") ? "/" + Path.of(file).getFileName() : file);
  }
}
