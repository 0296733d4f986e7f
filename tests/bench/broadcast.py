"""Times repeated queries over one large value: a Connect broadcast beside what stock Spark offers.

Run it as `./build.sh bench broadcast`, with nothing else on the machine. Each way gets a
fresh Spark, and the figure is the median query after a warm-up.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from bench._processes import benchmark_environment
from support.servers import connect_server

MASTER = "local[2]"
ROWS = 1000
WAYS = {
    "classic": "classic broadcast, stock",
    "connect": "Connect broadcast, Firesteel",
    "closure": "Connect closure, stock",
}


def measure(way: str, url: str, megabytes: int, warm_up: int, queries: int) -> dict[str, float]:
    """Runs in a process of its own, which has the PySpark that this way needs."""
    from pyspark.sql import SparkSession
    from pyspark.sql import functions as F

    table = random.Random(1).randbytes(megabytes * 1_000_000)
    if way == "classic":
        quiet: Any = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
        spark = SparkSession.builder.master(MASTER).config(map=quiet).getOrCreate()
    else:
        spark = SparkSession.builder.remote(url).getOrCreate()
    spark.range(1).collect()

    started = time.perf_counter()
    handle: Any = SimpleNamespace(value=table)
    if way != "closure":
        handle = (spark.sparkContext if way == "classic" else spark).broadcast(table)
    created = time.perf_counter() - started

    look_up = F.udf(lambda key: handle.value[key * 7919 % len(handle.value)], "long")
    expected = sum(table[key * 7919 % len(table)] for key in range(ROWS))
    seconds = []
    for _ in range(warm_up + queries):
        started = time.perf_counter()
        total = spark.range(0, ROWS, 1, 2).select(F.sum(look_up("id"))).collect()[0][0]
        seconds.append(time.perf_counter() - started)
        if total != expected:
            raise SystemExit(f"{way}: the query gave {total}, not {expected}")
    print(f"{way}:", *(f"{each:.2f}" for each in seconds), file=sys.stderr)
    spark.stop()
    return {"create": created, "query": statistics.median(seconds[warm_up:])}


def run(way: str, options: argparse.Namespace) -> dict[str, float]:
    product = Path(os.environ["SPARK_HOME"])
    stock = Path(os.environ["STOCK_SPARK_HOME"])
    home = product if way == "connect" else stock
    # The closure's queries are slow and steady, so fewer of them do.
    counts = [1, 3] if way == "closure" else [options.warm_up, options.queries]
    with ExitStack() as stack:
        url = ""
        if way != "classic":
            conf = {"spark.driver.memory": "4g"}
            url = stack.enter_context(connect_server(conf, MASTER, home)).url
        task = json.dumps([way, url, options.megabytes, *counts])
        environment = {**benchmark_environment(home), "SPARK_DRIVER_MEMORY": "4g"}
        output = subprocess.check_output(
            [sys.executable, "-m", "bench.broadcast", "--measure", task], env=environment
        )
    return json.loads(output.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="./build.sh bench broadcast --", description=__doc__)
    parser.add_argument("--megabytes", type=int, default=50)
    parser.add_argument("--warm-up", type=int, default=5)
    parser.add_argument("--queries", type=int, default=15)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(*json.loads(options.measure))))
        return
    results = {way: run(way, options) for way in WAYS}
    print(f"{f'{options.megabytes} MB value':32}{'create':>9}{'query':>9}{'x classic':>11}")
    for way, label in WAYS.items():
        create, query = results[way]["create"], results[way]["query"]
        print(f"{label:32}{create:8.2f}s{query:8.3f}s{query / results['classic']['query']:11.2f}")


if __name__ == "__main__":
    main()
