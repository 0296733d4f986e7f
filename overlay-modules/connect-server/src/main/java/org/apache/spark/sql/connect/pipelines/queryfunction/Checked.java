package org.apache.spark.sql.connect.pipelines.queryfunction;

import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Lets checked exceptions pass through Scala's functions, which declare none. */
final class Checked {
  private Checked() {}

  static <T> T call(Callable<T> body) {
    try {
      return body.call();
    } catch (Exception e) {
      throw ExceptionUtils.asRuntimeException(e);
    }
  }
}
