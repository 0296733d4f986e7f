package firesteel.build.upstream;

import firesteel.build.upstream.Results.Outcome;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The same tests on stock Spark and on Firesteel.
 *
 * @param exceptions the tests that may pass on stock alone
 */
record Verdict(Results stock, Results firesteel, Set<String> exceptions) {
  /**
   * A test that Firesteel skips or never reaches counts too, as does a run that shows nothing.
   *
   * @param classes the simple names of suites that must each have run
   */
  List<String> faults(List<String> classes) {
    if (stock.count(Outcome.PASSED) == 0) {
      return List.of("no test passed on stock Spark, so nothing was compared");
    }
    return Stream.concat(
            classes.stream()
                .filter(suite -> !stock.anyPassedIn(suite))
                .map(suite -> "no test of " + suite + " passed on stock Spark"),
            passOnlyOnStock().stream().filter(test -> !exceptions.contains(test)))
        .toList();
  }

  Counts counts() {
    return new Counts(
        stock.tests().size(),
        stock.count(Outcome.PASSED),
        firesteel.count(Outcome.PASSED),
        passOnlyOnStock().stream().filter(exceptions::contains).count(),
        stock.tests().keySet().stream()
            .filter(test -> !stock.passed(test) && !firesteel.passed(test))
            .count());
  }

  private List<String> passOnlyOnStock() {
    return stock.tests().keySet().stream()
        .filter(test -> stock.passed(test) && !firesteel.passed(test))
        .toList();
  }
}
