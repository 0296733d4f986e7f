import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.connect.SparkSession;
import org.apache.spark.sql.types.DataTypes;

/** Takes a server's URL and this program's jar, and reads a broadcast variable in a UDF. */
public final class Airports {
  private Airports() {}

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().remote(args[0]).create()) {
      spark.addArtifact(args[1]);
      Broadcast<List<String>> codes = spark.broadcast(List.of("EWR", "JFK"));
      UDF1<Long, String> code = key -> codes.value().get(key.intValue());
      spark.udf().register("code", code, DataTypes.StringType);
      System.out.println(
          spark.sql("SELECT code(id) FROM range(2)").as(Encoders.STRING()).collectAsList());
    }
  }
}
