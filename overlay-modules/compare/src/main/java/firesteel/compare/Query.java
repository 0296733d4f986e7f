package firesteel.compare;

import java.util.List;

/**
 * A query with those that it started, all batches of a stream, or a job outside any query.
 *
 * @param id the one that Spark's UI shows
 * @param title the same in every run of a job
 * @param targets the folders that it wrote
 */
record Query(
    long id,
    String title,
    List<Span> spans,
    boolean succeeded,
    List<PythonOperator> operators,
    List<String> targets,
    Written written) {

  record Written(long rows, long bytes) {
    static final Written NOTHING = new Written(0, 0);

    Written plus(Written other) {
      return new Written(rows + other.rows, bytes + other.bytes);
    }
  }

  long millis() {
    return millisOf(List.of(this));
  }

  static long millisOf(List<Query> queries) {
    return Span.covered(queries.stream().flatMap(query -> query.spans.stream()).toList());
  }

  static Written writtenBy(List<Query> queries) {
    return queries.stream().map(Query::written).reduce(Written.NOTHING, Written::plus);
  }
}
