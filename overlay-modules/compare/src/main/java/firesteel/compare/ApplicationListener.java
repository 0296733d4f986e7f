package firesteel.compare;

import firesteel.compare.Query.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.executor.OutputMetrics;
import org.apache.spark.scheduler.JobSucceeded$;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.apache.spark.scheduler.SparkListenerEnvironmentUpdate;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryTerminatedEvent;
import scala.Option;

/** Sorts the events of one log by the query, or the job outside any, that each belongs to. */
final class ApplicationListener extends SparkListener {
  /** How a stream describes a batch, with its name and the id of its run. */
  private static final Pattern BATCH =
      Pattern.compile("(?s)(.*)\\bid = \\S+\\s+runId = (\\S+)\\s+batch = .*");

  /** A nested execution's id leads to its root. */
  private final Map<Long, Execution> executions = new LinkedHashMap<>();

  private final Map<Integer, Execution> otherJobs = new LinkedHashMap<>();
  private final Map<String, Execution> streams = new HashMap<>();
  private final Map<Integer, Long> queryOfJob = new HashMap<>();
  private final Map<Integer, Execution> byStage = new HashMap<>();
  private final Map<String, String> startingSwitches = new HashMap<>();
  private final Map<String, Set<String>> switches = new HashMap<>();
  private SparkListenerApplicationStart started;
  private boolean finished;
  private long latest;

  Optional<Application> application() {
    return Optional.ofNullable(started)
        .map(
            start ->
                new Application(
                    start.appName(),
                    new Span(start.time(), latest),
                    finished,
                    queriesOf(executions),
                    queriesOf(otherJobs),
                    switches));
  }

  private List<Query> queriesOf(Map<?, Execution> gathered) {
    List<Query> queries = new ArrayList<>();
    gathered.values().stream().distinct().forEach(each -> queries.add(each.toQuery(latest)));
    return queries;
  }

  @Override
  public void onApplicationStart(SparkListenerApplicationStart start) {
    started = start;
    reach(start.time());
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    finished = true;
    reach(end.time());
  }

  @Override
  public void onEnvironmentUpdate(SparkListenerEnvironmentUpdate update) {
    var settings = update.environmentDetails().apply("Spark Properties").iterator();
    while (settings.hasNext()) {
      var setting = settings.next();
      if (Submission.SWITCHES.contains(setting._1())) {
        startingSwitches.put(setting._1(), setting._2());
      }
    }
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    String query =
        job.properties() == null
            ? null
            : job.properties().getProperty(SQLExecution.EXECUTION_ID_KEY());
    Execution owner = query == null ? null : executions.get(Long.valueOf(query));
    if (owner == null) {
      owner = new Execution(job.jobId(), "");
      owner.started(job.jobId(), job.time());
      otherJobs.put(job.jobId(), owner);
    } else {
      queryOfJob.put(job.jobId(), Long.valueOf(query));
    }
    var stages = job.stageInfos().iterator();
    while (stages.hasNext()) {
      byStage.put(stages.next().stageId(), owner);
    }
    reach(job.time());
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd job) {
    boolean succeeded = job.jobResult() instanceof JobSucceeded$;
    Long query = queryOfJob.remove(job.jobId());
    if (otherJobs.containsKey(job.jobId())) {
      otherJobs.get(job.jobId()).ended(job.jobId(), job.time(), succeeded);
    } else if (query != null && succeeded) {
      executions.get(query).jobEnded(query, job.time());
    }
    reach(job.time());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    Execution owner = byStage.get(task.stageId());
    if (owner == null || task.taskMetrics() == null || !task.taskInfo().successful()) {
      return;
    }
    var metrics = task.taskInfo().accumulables().iterator();
    while (metrics.hasNext()) {
      owner.updated(metrics.next().id());
    }
    OutputMetrics output = task.taskMetrics().outputMetrics();
    Written written = new Written(output.recordsWritten(), output.bytesWritten());
    if (!written.equals(Written.NOTHING)) {
      // Before Spark 3.3, a log has only the task's index in its attempt of the stage.
      int partition = task.taskInfo().partitionId();
      owner.wrote(task.stageId(), partition < 0 ? task.taskInfo().index() : partition, written);
    }
    reach(task.taskInfo().finishTime());
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start) {
      onQueryStart(start);
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update
        && executions.containsKey(update.executionId())) {
      executions.get(update.executionId()).planned(update.executionId(), update.sparkPlanInfo());
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      Execution query = executions.get(end.executionId());
      if (query != null) {
        query.ended(end.executionId(), end.time(), end.errorMessage().forall(String::isEmpty));
      }
      reach(end.time());
    } else if (event instanceof QueryTerminatedEvent end && end.exception().isDefined()) {
      Optional.ofNullable(streams.get(end.runId().toString())).ifPresent(Execution::failed);
    }
  }

  private void onQueryStart(SparkListenerSQLExecutionStart start) {
    Option<Object> root = start.rootExecutionId();
    Execution query = root.isEmpty() ? null : executions.get(((Number) root.get()).longValue());
    if (query == null) {
      query = rootOf(start.executionId(), Objects.toString(start.description(), ""));
      query.started(start.executionId(), start.time());
    }
    executions.put(start.executionId(), query);
    query.planned(start.executionId(), start.sparkPlanInfo());
    startingSwitches.forEach(
        (key, value) -> {
          Option<String> changed = start.modifiedConfigs().get(key);
          switches
              .computeIfAbsent(key, unused -> new HashSet<>())
              .add(changed.isDefined() ? changed.get() : value);
        });
    reach(start.time());
  }

  private Execution rootOf(long id, String description) {
    Matcher batch = BATCH.matcher(description);
    return batch.matches()
        ? streams.computeIfAbsent(
            batch.group(2), run -> new Execution(id, "stream " + batch.group(1)))
        : new Execution(id, description);
  }

  private void reach(long time) {
    latest = Math.max(latest, time);
  }
}
