import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.connect.SparkSession;

/** Takes a server's URL and this program's jar, and runs a closure there. */
public final class PlainClient {
  private PlainClient() {}

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().remote(args[0]).create()) {
      spark.addArtifact(args[1]);
      MapFunction<Long, Long> square = n -> n * n;
      System.out.println(spark.range(4).map(square, Encoders.LONG()).collectAsList());
    }
  }
}
