package org.apache.spark.sql.pipelines.expectations;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a flow's rules made of its rows in one run.
 *
 * @param viewName set if these are the rules and the rows of a view that the flow read
 */
public record Counts(
    String flowName,
    Optional<String> viewName,
    long rowsWritten,
    long rowsDropped,
    List<Failures> failures) {

  public record Failures(Expectation rule, long rows) {}

  static Counts of(String flowName, Check check, long[] totals) {
    return new Counts(
        flowName,
        check.ofView() ? Optional.of(check.flowName()) : Optional.empty(),
        totals[Tally.ROWS] - totals[Tally.DROPPED],
        totals[Tally.DROPPED],
        IntStream.range(0, check.rules().size())
            .mapToObj(i -> new Failures(check.rules().get(i), totals[Tally.FIRST_RULE + i]))
            .toList());
  }

  String message() {
    String heading =
        viewName
            .map(
                view -> "View " + view + " in flow " + flowName + ": " + rowsWritten + " rows kept")
            .orElse("Flow " + flowName + ": " + rowsWritten + " rows written");
    return failures.stream()
        .map(Counts::lineOf)
        .collect(Collectors.joining("", heading + ", " + rowsDropped + " dropped.", ""));
  }

  private static String lineOf(Failures failed) {
    String action = failed.rule().action().name().toLowerCase(Locale.ROOT);
    return "\n  " + failed.rule().displayName() + " (" + action + "): " + failed.rows() + " failed";
  }
}
