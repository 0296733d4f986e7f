package firesteel.compare;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.python.columnar.plan.PythonUdfAdvice;
import scala.Option;

/**
 * A node of a logged plan that calls Python.
 *
 * @param label its name on stock Spark, and its functions
 * @param loggedReason why Firesteel left it to Spark
 * @param foreseenReason why Firesteel would, as far as a plan of stock Spark shows
 */
record PythonOperator(
    String label,
    boolean columnar,
    Optional<String> loggedReason,
    Optional<String> foreseenReason) {

  private static final String OURS = "Columnar";
  private static final Pattern NAME = Pattern.compile("\\w*(Python|In(Pandas|Arrow|PySpark))\\w*");
  private static final Pattern STEP =
      Pattern.compile("WholeStageCodegen.*|InputAdapter|Project|Filter|LocalLimit");
  private static final Pattern GIVES_BATCHES =
      Pattern.compile("Columnar.*|InMemoryTableScan|TableCacheQueryStage|\\w+EvalPython");
  private static final Pattern CALL_OR_END = Pattern.compile("(AS )?([\\w<>.]*)\\(|\\)(#)?");

  static boolean isOne(SparkPlanInfo node) {
    return NAME.matcher(node.nodeName()).matches();
  }

  static PythonOperator of(SparkPlanInfo node) {
    boolean columnar = node.nodeName().startsWith(OURS);
    String name = node.nodeName().substring(columnar ? OURS.length() : 0);
    Option<String> logged = node.metadata().get(PythonUdfAdvice.ReasonKey());
    return new PythonOperator(
        (name + " " + String.join(", ", functionsIn(node.simpleString()))).strip(),
        columnar,
        Optional.ofNullable(logged.isDefined() ? logged.get() : null),
        columnar ? Optional.empty() : foresee(node));
  }

  /** A log has no types, so this misses the few that have no columnar form. */
  private static Optional<String> foresee(SparkPlanInfo node) {
    String name = node.nodeName();
    if (name.contains("WithState")) {
      return Optional.of("it keeps the state of a stream");
    } else if (name.contains("Aggregate") && node.simpleString().contains("session_window#")) {
      return Optional.of("it is grouped by a session window");
    } else if (name.contains("MapIn") && !givesBatches(node.children().head())) {
      return Optional.of("its input is rows");
    }
    return Optional.empty();
  }

  private static boolean givesBatches(SparkPlanInfo node) {
    return STEP.matcher(node.nodeName()).matches()
        ? givesBatches(node.children().head())
        : GIVES_BATCHES.matcher(node.nodeName()).matches();
  }

  /** The outermost calls. A plan prints one of Python as {@code name(arguments)#id}. */
  private static Set<String> functionsIn(String text) {
    Set<String> names = new LinkedHashSet<>();
    String outermost = "";
    int depth = 0;
    for (Matcher found = CALL_OR_END.matcher(text); found.find(); ) {
      if (found.group(2) != null) {
        if (depth++ == 0) {
          outermost = found.group(1) == null ? found.group(2) : "";
        }
      } else if (depth > 0 && --depth == 0 && found.group(3) != null && !outermost.isEmpty()) {
        names.add(outermost);
      }
    }
    return names;
  }
}
