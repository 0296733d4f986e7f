package firesteel.build.rebase;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far a rebase has come. It is stored after each patch, so a kill loses one at most.
 *
 * @param inputs the fingerprint of the lock and the patches when it began
 * @param plan null until the releases are fetched and imported
 * @param outcomes of the patches so far; if the last needs help, the tree is the user's to edit
 * @param tip the commit of the last patch that went in
 * @param blamed the patches that a failed build named
 */
record State(
    Request request,
    String inputs,
    Plan plan,
    List<Outcome> outcomes,
    String tip,
    List<String> blamed) {

  static State begin(Request request, String inputs) {
    return new State(request, inputs, null, List.of(), null, List.of());
  }

  State planned(Plan made) {
    return new State(request, inputs, made, outcomes, made.onto(), blamed);
  }

  /** Adds the outcome, or replaces the earlier one of the same patch. */
  State with(Outcome outcome, String newTip) {
    Stream<Outcome> others = outcomes.stream().filter(old -> !old.patch().equals(outcome.patch()));
    List<Outcome> all =
        Stream.concat(others, Stream.of(outcome))
            .sorted(Comparator.comparing(Outcome::patch))
            .toList();
    return new State(request, inputs, plan, all, newTip, List.of());
  }

  State blaming(List<String> patches) {
    return new State(request, inputs, plan, outcomes, tip, patches);
  }

  boolean isStopped() {
    return outcomes.stream().anyMatch(Outcome::needsHelp);
  }

  Plan.Step lastStep() {
    return plan.steps().get(outcomes.size() - 1);
  }
}
