package org.apache.spark.sql.pipelines.expectations;

import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/** A rule for a flow's rows, apart from its condition. */
public record Expectation(String name, Action action) implements Serializable {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  /** What becomes of a row whose condition is false or null. */
  public enum Action {
    KEEP,
    DROP,
    FAIL
  }

  String displayName() {
    return onOneLine(name);
  }

  /** Keeps a name or a value from passing for further lines of a run's output. */
  static String onOneLine(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(StringEscapeUtils.escapeJava(found.group())));
  }
}
