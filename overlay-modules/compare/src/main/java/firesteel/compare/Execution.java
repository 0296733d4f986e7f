package firesteel.compare;

import firesteel.compare.Query.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.execution.SparkPlanInfo;

/** Gathers the events of one {@link Query}. It keeps no plan, since a log may have millions. */
final class Execution {
  /** An id, the head of a Connect request, and where in the JVM a call from Python lands. */
  private static final Pattern NOISE =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"
              + "|(?<=^Spark Connect) - (?s:.*)"
              + "| at (\\w+Accessor\\w*\\.java|<unknown>):\\d+");

  private static final Pattern TARGET =
      Pattern.compile("Execute InsertIntoHadoopFsRelationCommand (.+?), ");

  private record Part(int stage, int partition) {}

  private record Planned(PythonOperator operator, List<Long> metrics) {}

  private final long id;
  private final String title;

  /** By the id of each root: a stream has one for each batch. */
  private final Map<Long, Long> starts = new HashMap<>();

  private final Map<Long, Long> ends = new HashMap<>();
  private final Map<Long, List<Planned>> plans = new LinkedHashMap<>();
  private final Set<String> targets = new LinkedHashSet<>();
  private final Map<Part, Written> written = new HashMap<>();
  private final Set<Long> pythonMetrics = new HashSet<>();
  private final Set<Long> updatedMetrics = new HashSet<>();
  private boolean succeeded;
  private boolean failed;

  Execution(long id, String description) {
    this.id = id;
    this.title = NOISE.matcher(description).replaceAll("");
  }

  void started(long root, long time) {
    starts.put(root, time);
  }

  /** A stream that is stopped in its last batch has still succeeded, unless it has failed. */
  void ended(long executionId, long time, boolean succeeded) {
    if (starts.containsKey(executionId)) {
      ends.put(executionId, time);
      this.succeeded |= succeeded;
    }
  }

  void failed() {
    failed = true;
  }

  /** The jobs of {@code toLocalIterator} run after their query has ended. */
  void jobEnded(long executionId, long time) {
    ends.computeIfPresent(executionId, (unused, end) -> Math.max(end, time));
  }

  /** Adaptive execution logs many plans for an id, of which the last one ran. */
  void planned(long executionId, SparkPlanInfo plan) {
    List<Planned> operators = new ArrayList<>();
    gather(plan, operators);
    plans.put(executionId, List.copyOf(operators));
  }

  /** A task that ran again replaces what it wrote. */
  void wrote(int stage, int partition, Written output) {
    written.put(new Part(stage, partition), output);
  }

  void updated(long metric) {
    if (pythonMetrics.contains(metric)) {
      updatedMetrics.add(metric);
    }
  }

  Query toQuery(long endOfLog) {
    List<Span> spans = new ArrayList<>();
    starts.forEach((root, start) -> spans.add(new Span(start, ends.getOrDefault(root, endOfLog))));
    return new Query(
        id,
        title,
        spans,
        succeeded && !failed,
        plans.values().stream()
            .flatMap(List::stream)
            .filter(this::ran)
            .map(Planned::operator)
            .distinct()
            .toList(),
        List.copyOf(targets),
        written.values().stream().reduce(Written.NOTHING, Written::plus));
  }

  /**
   * A plan also shows the operators below a cache that an earlier query has filled. Before Spark
   * 3.4 they have no metrics to tell by.
   */
  private boolean ran(Planned node) {
    return node.metrics().isEmpty() || node.metrics().stream().anyMatch(updatedMetrics::contains);
  }

  private void gather(SparkPlanInfo node, List<Planned> operators) {
    var children = node.children().iterator();
    while (children.hasNext()) {
      gather(children.next(), operators);
    }
    Matcher target = TARGET.matcher(node.simpleString());
    if (target.lookingAt()) {
      targets.add(target.group(1));
    } else if (PythonOperator.isOne(node)) {
      List<Long> metrics = new ArrayList<>();
      node.metrics().foreach(metric -> metrics.add(metric.accumulatorId()));
      pythonMetrics.addAll(metrics);
      operators.add(new Planned(PythonOperator.of(node), metrics));
    }
  }
}
