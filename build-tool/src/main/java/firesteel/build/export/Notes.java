package firesteel.build.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import firesteel.build.export.FieldNumbers.Move;
import java.util.ArrayList;
import java.util.List;

/** Tells an export's recipient what it applies to, and what remains to be done by hand. */
record Notes(BaseCommit base, List<Move> moves, List<String> leftToDo) {
  static final String FILE = "notes.md";

  private static final List<String> BEFORE_SUBMITTING =
      List.of(
          "Make the commits yours: "
              + "`git rebase --exec 'git commit --amend --no-edit --reset-author' BASE`.",
          "Give each new setting the `.version` of the release that will first have it.",
          "Run `dev/reformat-python`, `dev/lint-python`, `dev/lint-scala` and `dev/lint-java`.",
          "Answer each `TODO(submitter)` in pull-request.md, whose first line is the title.");

  String forBuilder() {
    return text(leftToDo, "");
  }

  String forSubmitter() {
    List<String> steps = new ArrayList<>(leftToDo);
    steps.addAll(BEFORE_SUBMITTING);
    String numbers =
        moves.stream()
            .map(move -> "- `%s.%s = %d`\n".formatted(move.scope(), move.name(), move.to()))
            .collect(joining());
    return text(
        steps,
        moves.isEmpty()
            ? ""
            : "\nThe protocol's new numbers. If upstream takes one first, export again.\n\n"
                + numbers);
  }

  private String text(List<String> steps, String ending) {
    String text =
        "`git am --keep *.patch` applies these patches to BASE: %s.\n".formatted(base.description())
            + (steps.isEmpty() ? "" : "\nTODO(submitter):\n\n")
            + steps.stream().map(step -> "- " + step + "\n").collect(joining())
            + ending;
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
