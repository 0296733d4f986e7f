package firesteel.compare;

import firesteel.compare.Query.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.execution.SparkPlanInfo;

/** Gathers the events of one {@link Query}. */
final class Execution {
  /** A stream's and a session's ids, and the place in the JVM at which a call from Python lands. */
  private static final Pattern NOISE =
      Pattern.compile(
          "(\\b(id|runId) = )?\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"
              + "| at (\\w+Accessor\\w*\\.java|<unknown>):\\d+");

  private static final Pattern TARGET =
      Pattern.compile("Execute InsertIntoHadoopFsRelationCommand (.+?), ");

  private record Part(int stage, int partition) {}

  private final long id;
  private final String title;
  private final long start;
  private final Map<Long, List<SparkPlanInfo>> plans = new HashMap<>();
  private final Map<Part, Written> written = new HashMap<>();
  private final Set<Long> updatedMetrics = new HashSet<>();
  private Long end;
  private boolean succeeded;

  Execution(long id, String description, long start) {
    this.id = id;
    this.title = NOISE.matcher(description == null ? "" : description).replaceAll("");
    this.start = start;
  }

  long id() {
    return id;
  }

  /** Adaptive execution logs many plans for an id, of which the last one ran. */
  void planned(long executionId, SparkPlanInfo plan) {
    List<SparkPlanInfo> nodes = new ArrayList<>();
    gather(plan, nodes);
    plans.put(executionId, nodes);
  }

  /** A task that ran again replaces what it wrote. */
  void wrote(int stage, int partition, Written output) {
    written.put(new Part(stage, partition), output);
  }

  void updated(long metric) {
    updatedMetrics.add(metric);
  }

  void ended(long time, boolean succeeded) {
    this.end = time;
    this.succeeded = succeeded;
  }

  Query toQuery(long endOfLog) {
    List<PythonOperator> operators = new ArrayList<>();
    List<String> targets = new ArrayList<>();
    for (SparkPlanInfo node : plans.values().stream().flatMap(List::stream).toList()) {
      Matcher target = TARGET.matcher(node.simpleString());
      if (target.lookingAt()) {
        targets.add(target.group(1));
      } else if (PythonOperator.isOne(node) && ran(node)) {
        operators.add(PythonOperator.of(node));
      }
    }
    return new Query(
        id,
        title,
        new Span(start, end == null ? endOfLog : end),
        succeeded,
        operators.stream().distinct().toList(),
        targets.stream().distinct().toList(),
        written.values().stream().reduce(Written.NOTHING, Written::plus));
  }

  /** A plan also shows the operators below a cache that an earlier query has filled. */
  private boolean ran(SparkPlanInfo node) {
    return node.metrics().exists(metric -> updatedMetrics.contains(metric.accumulatorId()));
  }

  private static void gather(SparkPlanInfo node, List<SparkPlanInfo> nodes) {
    var children = node.children().iterator();
    while (children.hasNext()) {
      gather(children.next(), nodes);
    }
    if (PythonOperator.isOne(node) || TARGET.matcher(node.simpleString()).lookingAt()) {
      nodes.add(node);
    }
  }
}
