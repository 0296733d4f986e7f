package org.apache.spark.sql.pipelines.expectations;

import java.io.Serializable;
import java.util.List;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ToPrettyString;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The rules of one flow, with the tally of one attempt to run it.
 *
 * @param ofView whether the flow defines a view, and so runs as a part of its readers
 * @param schema the flow's columns
 */
public record Check(
    String flowName,
    boolean ofView,
    boolean streaming,
    StructType schema,
    List<Expectation> rules,
    Tally tally)
    implements Serializable {
  private static final int LONGEST_VALUE_SHOWN = 100;

  public long[] countersOf(int operator, int partition) {
    return tally.countersOf(operator, streaming, partition);
  }

  /** The error for a row of the flow's columns that has failed the rule at this index. */
  public RuntimeException violation(int rule, InternalRow row) {
    Option<String> timeZone = Option.apply(SQLConf.get().sessionLocalTimeZone());
    StringJoiner shown = new StringJoiner(", ");
    for (int i = 0; i < schema.size(); i++) {
      StructField column = schema.apply(i);
      Object value =
          new ToPrettyString(new BoundReference(i, column.dataType(), true), timeZone).eval(row);
      shown.add(
          column.name() + " = " + StringUtils.abbreviate(value.toString(), LONGEST_VALUE_SHOWN));
    }
    return ExpectationErrors.violated(flowName, rules.get(rule), shown.toString());
  }

  @Override
  public String toString() {
    return rules.stream().map(Expectation::displayName).toList().toString();
  }
}
