"""A Declarative Pipeline with expectations, whose functions look at the schemas that they read.

Usage: python pipeline.py FLIGHTS_CSV
It starts a server of its own, unless SPARK_REMOTE names one on this machine.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from pyspark import pipelines as dp
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

CSV_CONF = "example.flights"
# spark-pipelines imports a copy of this file by this name.
SOURCE = "datasets"


def define_datasets(spark: SparkSession) -> None:
    """Each dataset comes before the one that it reads."""

    @dp.materialized_view
    def delays_by_airport() -> DataFrame:
        flown = spark.table("flown")
        delays = [name for name in flown.columns if name.endswith("_delay")]
        averages = [F.round(F.avg(name), 1).alias(name) for name in delays]
        return flown.groupBy(flown.origin).agg(F.count("*").alias("flights"), *averages)

    @dp.materialized_view
    @dp.expect_all_or_drop({"left": "dep_delay IS NOT NULL", "arrived": "arr_delay IS NOT NULL"})
    @dp.expect("at most three hours late", F.col("arr_delay") <= 180)
    def flown() -> DataFrame:
        flights = spark.table("flights")
        numbers = [name for name, kind in flights.dtypes if kind == "int"]
        return flights.select("origin", "dest", "tailnum", *numbers)

    @dp.materialized_view
    @dp.expect_or_fail("from New York", "origin IN ('EWR', 'JFK', 'LGA')")
    def flights() -> DataFrame:
        path = spark.conf.get(CSV_CONF)
        assert path is not None
        return spark.read.csv(path, header=True, inferSchema=True, nullValue="NA")


def pipelines_command() -> list[str]:
    if "SPARK_REMOTE" in os.environ:
        # Unlike spark-pipelines, this needs no JVM.
        return [sys.executable, "-m", "pyspark.pipelines.cli"]
    return [
        "spark-pipelines",
        "--conf=spark.connect.grpc.binding.address=127.0.0.1",
        "--conf=spark.ui.enabled=false",
    ]


def read_result(folder: Path) -> pd.DataFrame:
    if "SPARK_REMOTE" in os.environ:
        return SparkSession.builder.getOrCreate().table("delays_by_airport").toPandas()
    return pd.read_parquet(folder / "spark-warehouse" / "delays_by_airport")


def run_pipeline(flights_csv: Path, folder: Path) -> list[str]:
    """Runs it in the folder, and returns what it said of the expectations."""
    (folder / f"{SOURCE}.py").write_text(Path(__file__).read_text())
    spec = {
        "name": "flights",
        "storage": (folder / "storage").as_uri(),
        "libraries": [{"glob": {"include": f"{SOURCE}.py"}}],
        "configuration": {CSV_CONF: str(flights_csv.resolve())},
    }
    (folder / "spark-pipeline.yml").write_text(json.dumps(spec))
    # Under spark-submit, these would tie the pipeline to this program's JVM.
    variables = {k: v for k, v in os.environ.items() if not k.startswith("PYSPARK_GATEWAY_")}
    run = subprocess.run(
        [*pipelines_command(), "run"],
        cwd=folder,
        env={**variables, "SPARK_LOCAL_IP": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    if run.returncode != 0:
        sys.exit(run.stdout + run.stderr)
    ends = ("dropped.", " failed", "Run is COMPLETED.")
    return [line for line in run.stdout.splitlines() if line.endswith(ends)]


def main(flights_csv: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        report = run_pipeline(Path(flights_csv), Path(name))
        print("A pipeline with expectations, whose query functions use df.columns and df.dtypes:")
        print(*report, sep="\n")
        print(read_result(Path(name)).sort_values("origin").to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1])
elif __name__ == SOURCE:
    define_datasets(SparkSession.active())
