package firesteel.build.upstream;

/**
 * A row of the report.
 *
 * @param stock how many of the tests passed there
 * @param neither how many failed or were skipped on both sides
 */
record Counts(long tests, long stock, long firesteel, long exceptions, long neither) {
  private static final String ROW = "%-58s %6s %6s %9s %10s %8s%n";

  static final Counts NONE = new Counts(0, 0, 0, 0, 0);
  static final String HEADING =
      ROW.formatted("", "tests", "stock", "Firesteel", "exceptions", "neither");

  Counts plus(Counts other) {
    return new Counts(
        tests + other.tests,
        stock + other.stock,
        firesteel + other.firesteel,
        exceptions + other.exceptions,
        neither + other.neither);
  }

  String row(String name) {
    return ROW.formatted(name, tests, stock, firesteel, exceptions, neither);
  }
}
