package firesteel.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import firesteel.compare.Query.Written;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The report on a job's two runs. A run has an application for each context that it started. */
record Comparison(List<Application> off, List<Application> on, boolean onFailed) {
  private static final String ABSENT = "-";

  String report() {
    Table table = new Table();
    table.row(
        "Query", List.of("Off", "On", "Speed-up", "Rows off", "Rows on", "Bytes off", "Bytes on"));
    addQueries(table);
    List<Query> jobsOff = all(off, Application::otherJobs);
    List<Query> jobsOn = all(on, Application::otherJobs);
    if (!jobsOff.isEmpty() || !jobsOn.isEmpty()) {
      table.row("Jobs outside queries", figures(sum(jobsOff), sum(jobsOn)));
    }
    Side wholeOff = whole(off);
    Side wholeOn = onFailed ? whole(on).failed() : whole(on);
    table.row("The whole job", figures(wholeOff, wholeOn));

    StringBuilder text = new StringBuilder(table + "\n");
    text.append("Rows and bytes are those written. Each side ran once, and the second may have\n");
    text.append("gained from the caches that the first warmed.\n");
    if (!onFailed && wholeOff.written().rows() != wholeOn.written().rows()) {
      text.append("THE RUNS WROTE DIFFERENT NUMBERS OF ROWS. Does the job read its own output,\n");
      text.append("or keep a checkpoint?\n");
    }
    for (String key : Submission.SWITCHES) {
      if (hadOtherThan("false", key, off) || hadOtherThan("true", key, on)) {
        text.append("The job sets " + key + " itself, in both runs.\n");
      }
    }
    return text.toString();
  }

  /** Ids can differ between runs, so the nth query of a title goes with the nth of the other. */
  private void addQueries(Table table) {
    Map<String, Deque<Query>> unpaired =
        all(off, Application::queries).stream()
            .collect(groupingBy(Query::title, LinkedHashMap::new, toCollection(ArrayDeque::new)));
    for (Query query : all(on, Application::queries)) {
      Query before = unpaired.getOrDefault(query.title(), new ArrayDeque<>()).poll();
      table.row(query.id() + " " + query.title(), figures(sideOf(before), sideOf(query)));
      query.targets().forEach(target -> table.note("writes " + target));
      query.operators().forEach(operator -> table.note(describe(operator)));
    }
    for (Query query : unpaired.values().stream().flatMap(Deque::stream).toList()) {
      table.row(ABSENT + " " + query.title(), figures(sideOf(query), Side.NOT_RUN));
      query.targets().forEach(target -> table.note("writes " + target));
    }
  }

  private static String describe(PythonOperator operator) {
    return operator.columnar()
        ? "by columns: " + operator.label()
        : "not by columns: %s: %s"
            .formatted(operator.label(), operator.loggedReason().orElse("it has no columnar form"));
  }

  /**
   * One run's part of a row.
   *
   * @param problem what stands in place of the time, or else nothing
   */
  private record Side(long millis, Written written, String problem) {
    static final Side NOT_RUN = new Side(0, Written.NOTHING, ABSENT);

    Side failed() {
      return new Side(millis, written, "failed");
    }

    String time() {
      return problem.isEmpty() ? Table.seconds(millis) : problem;
    }
  }

  private static Side sideOf(Query query) {
    if (query == null) {
      return Side.NOT_RUN;
    }
    Side side = sum(List.of(query));
    return query.succeeded() ? side : side.failed();
  }

  private static Side sum(List<Query> queries) {
    return new Side(Query.millisOf(queries), Query.writtenBy(queries), "");
  }

  private static Side whole(List<Application> run) {
    return new Side(
        Span.covered(run.stream().map(Application::span).toList()),
        Query.writtenBy(all(run, Application::queries))
            .plus(Query.writtenBy(all(run, Application::otherJobs))),
        "");
  }

  private static List<String> figures(Side off, Side on) {
    boolean comparable = off.problem().isEmpty() && on.problem().isEmpty() && on.millis() > 0;
    String gain =
        comparable ? String.format(Locale.ROOT, "%.2fx", (double) off.millis() / on.millis()) : "";
    Stream<String> times = Stream.of(off.time(), on.time(), gain);
    if (off.written().plus(on.written()).equals(Written.NOTHING)) {
      return times.toList();
    }
    Stream<String> counts =
        Stream.of(
                off.written().rows(), on.written().rows(),
                off.written().bytes(), on.written().bytes())
            .map(count -> String.format(Locale.ROOT, "%,d", count));
    return Stream.concat(times, counts).toList();
  }

  private static boolean hadOtherThan(String value, String key, List<Application> run) {
    return run.stream()
        .flatMap(application -> application.switches().getOrDefault(key, Set.of()).stream())
        .anyMatch(seen -> !seen.strip().equalsIgnoreCase(value));
  }

  private static List<Query> all(List<Application> run, Function<Application, List<Query>> part) {
    return run.stream().map(part).flatMap(List::stream).toList();
  }
}
