"""Takes a folder to write. Calls Python in each way that a report tells apart."""

import sys
import time
from contextlib import suppress

import pandas as pd
from pyspark.errors import StreamingQueryException
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
print("arguments:", sys.argv[2:])


@F.udf("long")
def twice(n):
    return 2 * n


@F.pandas_udf("double")
def mean(values: pd.Series) -> float:
    return values.mean()


def same(group):
    return group


def through(batches):
    yield from batches


def query(title, action):
    spark.sparkContext.setJobDescription(title)
    action()


numbers = spark.range(0, 1500, 1, 2).select(twice("id").alias("n"), (F.col("id") % 3).alias("k"))
query("write", lambda: numbers.write.mode("overwrite").parquet(sys.argv[1]))
table = spark.read.parquet(sys.argv[1])
query("groups", table.groupBy("k").applyInPandas(same, table.schema).collect)
query("aggregate", table.groupBy(F.abs("k")).agg(mean("n")).collect)
query("window", table.select(mean("n").over(Window.partitionBy("k"))).collect)
query("map\nof a\x1b[2Jscan", table.mapInPandas(through, table.schema).collect)
query("map of rows", table.repartition(2).mapInPandas(through, table.schema).collect)
cached = table.select(twice("n")).cache()
query("fill the cache", cached.count)
query("read the cache", cached.collect)
pause = F.udf(lambda _: time.sleep(1))
query("iterate", lambda: list(spark.range(1).select(pause("id")).toLocalIterator()))
spark.sparkContext.setJobDescription(None)
files = spark.readStream.schema(table.schema).option("maxFilesPerTrigger", 1).parquet(sys.argv[1])
writer = files.select(twice("n")).writeStream.format("noop").queryName("files")
writer.trigger(availableNow=True).start().awaitTermination()
writer = files.writeStream.foreachBatch(lambda _, batch: 1 / (1 - batch)).queryName("broken")
with suppress(StreamingQueryException):
    writer.trigger(availableNow=True).start().awaitTermination()
table.toPandas()
