package org.apache.spark.sql.internal.broadcast;

import java.util.ServiceLoader;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.BroadcastInfo;
import org.apache.spark.sql.SparkSession;

/**
 * Makes the broadcast variables of one kind of session, classic or Connect. Implementations are
 * services, so that neither session class has to change.
 */
public interface Broadcaster {

  static Broadcaster of(SparkSession session) {
    ClassLoader loader = session.getClass().getClassLoader();
    for (Broadcaster candidate : ServiceLoader.load(Broadcaster.class, loader)) {
      if (candidate.serves(session)) {
        return candidate;
      }
    }
    throw new IllegalStateException(
        "No "
            + Broadcaster.class.getName()
            + " serves "
            + session.getClass().getName()
            + ". A jar that bundles Spark must merge the files in META-INF/services.");
  }

  boolean serves(SparkSession session);

  <T> Broadcast<T> broadcast(SparkSession session, T value);

  BroadcastInfo[] list(SparkSession session);
}
