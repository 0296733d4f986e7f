"""Why are New York's flights late? One job, from a pipeline that cleans the data to pandas.

Usage: python flights.py FLIGHTS_CSV [TIMES_TSV]
It runs on classic Spark, unless SPARK_REMOTE names a Connect server on this machine. Stock Spark
runs it too, with a plain query in place of the pipeline.
"""

import csv
import importlib.util
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

RUNS = 3
FEWEST_FLIGHTS = 50


def has_expectations() -> bool:
    try:
        return importlib.util.find_spec("pyspark.pipelines.expectations") is not None
    except ImportError:
        return False


def clean_by_query(spark: SparkSession, flights_csv: Path, folder: Path) -> DataFrame:
    flights = spark.read.csv(str(flights_csv), header=True, inferSchema=True, nullValue="NA")
    numbers = [name for name, kind in flights.dtypes if kind == "int"]
    flown = flights.dropna(subset=["dep_delay", "arr_delay"])
    flown.select("origin", "dest", "tailnum", *numbers).write.parquet(str(folder / "flown"))
    return spark.read.parquet(str(folder / "flown"))


def broadcast_lookup(flown: DataFrame) -> str:
    routes = flown.groupBy("origin", "dest").agg(F.round(F.avg("arr_delay"))).collect()
    spark = flown.sparkSession
    # On Connect, only Firesteel has either.
    share = getattr(spark, "broadcast", None) or spark.sparkContext.broadcast
    usual = share({(origin, dest): delay for origin, dest, delay in routes})
    usual_delay = F.udf(lambda origin, dest: usual.value[origin, dest], "double")
    late = flown.where(F.col("arr_delay") - usual_delay("origin", "dest") > 60).count()
    return f"{late:,} flights were over an hour later than is usual on their route."


def plain_udf(flown: DataFrame) -> str:
    @F.udf("string")
    def part_of_day(hour: int) -> str:
        return "morning" if hour < 12 else "afternoon" if hour < 18 else "evening"

    parts = flown.groupBy(part_of_day("hour")).agg(F.avg("arr_delay").alias("delay"))
    part, delay = parts.orderBy(F.desc("delay")).collect()[0]
    return f"The {part} is worst, with {delay:.0f} minutes on average."


def model_for_each_group(flown: DataFrame) -> str:
    def fit(plane: pd.DataFrame) -> pd.DataFrame:
        """A line through one plane's delays: how much of a late start is left on arrival."""
        start, end = plane["dep_delay"].to_numpy(float), plane["arr_delay"].to_numpy(float)
        spread = start - start.mean()
        slope = spread @ end / (spread @ spread) if spread.any() else None
        return pd.DataFrame({"flights": [len(plane)], "slope": [slope]})

    planes = flown.select("tailnum", "dep_delay", "arr_delay").groupBy("tailnum")
    models = planes.applyInPandas(fit, "flights long, slope double")
    busy = models.where(F.col("flights") >= FEWEST_FLIGHTS)
    count, gaining = busy.agg(F.count("*"), F.count(F.when(F.col("slope") < 1, 1))).collect()[0]
    return f"{gaining:,} of {count:,} busy planes make up for a part of a late start."


def to_pandas(flown: DataFrame) -> str:
    frame: pd.DataFrame = flown.toPandas()
    link = frame["dep_delay"].corr(frame["arr_delay"])
    return f"In {len(frame):,} flights, the two delays have a correlation of {link:.2f}."


STEPS: dict[str, Callable[[DataFrame], str]] = {
    "A broadcast lookup": broadcast_lookup,
    "A plain UDF": plain_udf,
    "A model for each plane": model_for_each_group,
    "toPandas": to_pandas,
}


def timed(step: Callable[[DataFrame], str], flown: DataFrame) -> tuple[float, str]:
    start = time.perf_counter()
    finding = step(flown)
    return time.perf_counter() - start, finding


def main(flights_csv: Path, folder: Path) -> list[tuple[str, float, str]]:
    """Returns each step's name, seconds and finding."""
    times = []
    builder = SparkSession.builder
    if "SPARK_REMOTE" not in os.environ:
        builder = builder.config("spark.ui.enabled", "false")
    spark = builder.getOrCreate()
    # Only for stock Spark 4.2.0, which otherwise hangs in a plain UDF over Parquet.
    spark.conf.set("spark.sql.execution.arrow.pythonUDF.columnarInput.enabled", "false")
    if has_expectations():
        from pipeline import run_pipeline

        start = time.perf_counter()
        report = run_pipeline(flights_csv, folder)
        times.append(("A pipeline with expectations", time.perf_counter() - start, ""))
        print("A pipeline with expectations", *report, sep="\n  ")
        if "SPARK_REMOTE" in os.environ:
            flown = spark.table("flown")
        else:
            flown = spark.read.parquet(str(folder / "spark-warehouse" / "flown"))
    else:
        print("This Spark has no expectations, so a plain query cleans the flights.")
        flown = clean_by_query(spark, flights_csv, folder)

    for name, step in STEPS.items():
        seconds, finding = min(timed(step, flown) for _ in range(RUNS))
        times.append((name, seconds, finding))
        print(f"{name}\n  {finding}", flush=True)
    spark.stop()
    return times


if __name__ == "__main__":
    # A second file of flights must not be taken for the one to write.
    if len(sys.argv) < 2 or not all(path.endswith(".tsv") for path in sys.argv[2:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        steps = main(Path(sys.argv[1]).resolve(), Path(scratch))
    for path in sys.argv[2:]:
        with open(path, "w", newline="") as file:
            csv.writer(file, delimiter="\t").writerows(steps)
