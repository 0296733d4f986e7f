package firesteel.compare;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The report on one application: the queries that Firesteel would change, longest first. */
final class Forecast {
  private Forecast() {}

  static String of(Application application) {
    long whole = application.span().millis();
    List<Query> withPython =
        application.queries().stream()
            .filter(query -> !query.operators().isEmpty())
            .sorted(Comparator.comparingLong(query -> -query.millis()))
            .toList();
    List<Query> taken = withPython.stream().filter(Forecast::isTaken).toList();
    long millis = Query.millisOf(taken);

    StringBuilder text = new StringBuilder(Table.plain(application.name()));
    text.append(application.finished() ? "\n\n" : ", as far as its unfinished log goes\n\n");
    if (!withPython.isEmpty()) {
      text.append(table(withPython, whole)).append('\n');
    }
    text.append(
        "Firesteel would take Python operators in %s of %s queries: %s, or %s of the application's %s.\n"
            .formatted(
                taken.size(),
                application.queries().size(),
                Table.seconds(millis),
                share(millis, whole),
                Table.seconds(whole)));
    if (!taken.isEmpty()) {
      text.append("That is those queries' whole time, of which Python is only a part.\n");
    }
    return text.toString();
  }

  private static Table table(List<Query> queries, long whole) {
    Table table = new Table();
    table.row("Query", List.of("Time", "Share"));
    for (Query query : queries) {
      long millis = query.millis();
      table.row(
          query.id() + " " + query.title(), List.of(Table.seconds(millis), share(millis, whole)));
      query.targets().forEach(target -> table.note("writes " + target));
      for (PythonOperator operator : query.operators()) {
        table.note(
            operator
                .foreseenReason()
                .map(reason -> "would leave " + operator.label() + ": " + reason)
                .orElse("would take " + operator.label()));
      }
    }
    return table;
  }

  private static boolean isTaken(Query query) {
    return query.operators().stream().anyMatch(operator -> operator.foreseenReason().isEmpty());
  }

  private static String share(long part, long whole) {
    return String.format(Locale.ROOT, "%.0f%%", 100.0 * part / Math.max(whole, 1));
  }
}
