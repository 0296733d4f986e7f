"""Which airlines make up time in the air? An ordinary pandas UDF, with nothing of Firesteel's.

Usage: python python_udf.py FLIGHTS_CSV
It runs on classic Spark, unless SPARK_REMOTE names a Connect server on this machine.
"""

import os
import sys
import tempfile
import time

import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

RUNS = 8


def minutes_made_up(departure_delay: pd.Series, arrival_delay: pd.Series) -> pd.Series:
    return (departure_delay - arrival_delay).clip(lower=0)


def best_airlines(flights: DataFrame) -> DataFrame:
    made_up = F.pandas_udf(minutes_made_up, "double")  # type: ignore[call-overload]
    return (
        flights.where("dep_delay > 0")
        .withColumn("made_up", made_up("dep_delay", "arr_delay"))
        .groupBy("carrier")
        .agg(F.count("*").alias("late_starts"), F.round(F.avg("made_up"), 1).alias("made_up"))
        .orderBy(F.desc("made_up"), "carrier")
        .limit(5)
    )


def seconds_for(query: DataFrame) -> float:
    start = time.perf_counter()
    query.collect()
    return time.perf_counter() - start


def main(csv: str) -> None:
    builder = SparkSession.builder
    if "SPARK_REMOTE" not in os.environ:
        builder = builder.config("spark.ui.enabled", "false")
    spark = builder.getOrCreate()
    with tempfile.TemporaryDirectory() as folder:
        rows = spark.read.csv(csv, header=True, inferSchema=True, nullValue="NA")
        rows.write.parquet(f"{folder}/flights")
        flights = spark.read.parquet(f"{folder}/flights")

        best_airlines(flights).explain()
        print("== Result ==")
        best_airlines(flights).show()
        best = min(seconds_for(best_airlines(flights)) for _ in range(RUNS))
        print(f"{flights.count():,} flights: {best:.2f} s (best of {RUNS})")
    spark.stop()


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
