package firesteel.build.upstream;

import firesteel.build.upstream.Results.Outcome;
import java.util.List;
import java.util.Set;

/**
 * The same tests on stock Spark and on Firesteel.
 *
 * @param exceptions the tests that may pass on stock alone
 */
record Verdict(Results stock, Results firesteel, Set<String> exceptions) {
  static final String ROW = "%-58s %6s %6s %8s %10s %8s%n";
  static final String HEADING =
      ROW.formatted("", "tests", "stock", "Firesteel", "exceptions", "neither");

  /** A test that Firesteel skips or never reaches counts too, as does a run that shows nothing. */
  List<String> faults() {
    if (stock.count(Outcome.PASSED) == 0) {
      return List.of("no test passed on stock Spark, so nothing was compared");
    }
    return passOnlyOnStock().stream().filter(test -> !exceptions.contains(test)).toList();
  }

  /** In the order of {@link #HEADING}. */
  List<Long> counts() {
    return List.of(
        (long) stock.tests().size(),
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
