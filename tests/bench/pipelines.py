"""Times pipelines: how analysing flows scale, plain flows beside stock's, and expectations.

Run it as `./build.sh bench pipelines`, with nothing else on the machine. A time runs from
the creation of the graph to the end of the run, so Python's start-up flatters no ratio.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Callable

from bench import _expectations
from bench._processes import benchmark_environment
from support.servers import connect_server

ANALYSES = "df.select(df.columns)"
PLAIN = "df.where('id >= 0').select('id')"

# Readers come first, so that no flow's input is known when it is defined.
SOURCE = """
for n in range({flows}, 0, -1):
    @dp.materialized_view(name=f"v{{n}}")
    def query():
        df = spark.table(f"v{{{upstream}}}")
        return {query}

dp.materialized_view(name="v0")(lambda: spark.range(10))
"""
UPSTREAM = {"chain": "n - 1", "fan": "0"}

Timer = Callable[[str, int, str, bool], float]


def serve(url: str, folder: str) -> None:
    """Times each pipeline named on standard input, in a process with the server's own PySpark."""
    from pyspark.sql import SparkSession

    from support.pipelines import Project

    spark = SparkSession.builder.remote(url).getOrCreate()
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        shape, flows, query, dry = json.loads(line)
        project = Project(spark, Path(folder))
        project.conf = {}
        project.add("views.py", SOURCE.format(flows=flows, upstream=UPSTREAM[shape], query=query))
        started = time.perf_counter()
        project.run(dry=dry)
        print(time.perf_counter() - started, file=answers, flush=True)
    spark.stop()


@contextmanager
def timer_of(spark_home: Path) -> Iterator[Timer]:
    with ExitStack() as stack:
        server = stack.enter_context(connect_server(spark_home=spark_home))
        log = server.folder / "client.log"
        client = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "bench.pipelines", "--serve", server.url, server.folder],
                env=benchmark_environment(spark_home),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(log.open("w")),
                text=True,
            )
        )

        def seconds(shape: str, flows: int, query: str, dry: bool) -> float:
            print(json.dumps([shape, flows, query, dry]), file=client.stdin, flush=True)
            assert client.stdout is not None
            answer = client.stdout.readline()
            if not answer:
                raise SystemExit(log.read_text()[-3000:])
            return float(answer)

        yield seconds


def scaling(ours: Timer, shapes: list[str], repeats: int) -> None:
    ours(shapes[0], 500, ANALYSES, True)
    for shape in shapes:
        pairs = [[ours(shape, n, ANALYSES, True) for n in (50, 500)] for _ in range(repeats)]
        few, many = map(statistics.median, zip(*pairs))
        print(
            f"dry run, {shape} of analysing flows: 50 in {few:.2f} s, 500 in {many:.2f} s,"
            f" {many / few:.1f}x (at most 12x)",
            flush=True,
        )


def overhead(ours: Timer, stock: Timer, repeats: int) -> None:
    for label, shape, flows, dry in [
        ("dry run, chain of 100", "chain", 100, True),
        ("dry run, fan of 100", "fan", 100, True),
        ("run, fan of 10", "fan", 10, False),
    ]:
        pairs = [
            [timer(shape, flows, PLAIN, dry) for timer in (ours, stock)] for _ in range(2 + repeats)
        ]
        firesteel, official = map(statistics.median, zip(*pairs[2:]))
        print(
            f"{label} without analysis: Firesteel {firesteel:.2f} s, stock {official:.2f} s,"
            f" {firesteel / official:.2f}x (at most 1.1x)",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./build.sh bench pipelines --", description=__doc__)
    parser.add_argument("--only", choices=[*UPSTREAM, "overhead", "expectations"])
    parser.add_argument("--repeats", type=int, default=3, help="timed runs, after the warm-up")
    parser.add_argument("--serve", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(*options.serve)
        return
    product = Path(os.environ["SPARK_HOME"])
    stock = Path(os.environ["STOCK_SPARK_HOME"])
    if options.only in (None, *UPSTREAM):
        with timer_of(product) as ours:
            scaling(ours, [options.only] if options.only else list(UPSTREAM), options.repeats)
    if options.only in (None, "overhead"):
        with timer_of(product) as ours, timer_of(stock) as official:
            overhead(ours, official, options.repeats)
    if options.only in (None, "expectations"):
        _expectations.compare(options.repeats)


if __name__ == "__main__":
    main()
