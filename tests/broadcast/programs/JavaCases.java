package programs;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/**
 * Takes a server's URL, or "classic", and this program's jar. Prints {@code name=outcome} for each
 * use of a broadcast variable.
 */
public final class JavaCases {
  private JavaCases() {}

  record Airports(List<String> codes) implements Serializable {}

  public static void main(String[] args) {
    SparkSession spark;
    if (args[0].equals("classic")) {
      spark = SparkSession.builder().getOrCreate();
    } else {
      spark = org.apache.spark.sql.connect.SparkSession.builder().remote(args[0]).create();
      spark.addArtifact(args[1]);
    }
    Broadcast<Airports> airports = spark.broadcast(new Airports(List.of("EWR", "JFK", "LGA")));

    UDF1<Long, String> code = key -> airports.value().codes().get(key.intValue());
    spark.udf().register("code", code, DataTypes.StringType);
    System.out.println(
        "udf=" + spark.sql("SELECT code(id) FROM range(3)").as(Encoders.STRING()).collectAsList());

    airports.unpersist(true);
    MapFunction<Long, String> reversed = key -> airports.value().codes().get(2 - key.intValue());
    System.out.println("map=" + spark.range(3).map(reversed, Encoders.STRING()).collectAsList());

    System.out.println("value=" + airports.value().codes());
    airports.destroy();
    spark.stop();
  }
}
