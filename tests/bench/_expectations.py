"""Times a flow that copies the flights, with ten rules and with none."""

from __future__ import annotations

import io
import statistics
from contextlib import redirect_stdout
from pathlib import Path

from pyspark.sql import SparkSession

from support.pipelines import Project
from support.servers import connect_server

COPIES = 5
WARM_UPS = 2

# No row is dropped or fails the flow, so that both sides write the same.
RULES = """
@dp.expect_all({
    "left": "dep_time IS NOT NULL",
    "punctual": "arr_delay < 15",
    "has a tail number": "tailnum LIKE 'N%'",
    "plausible speed": "distance < 12 * air_time",
    "daytime": "hour BETWEEN 6 AND 22",
})
@dp.expect_all_or_drop({
    "far": "distance > 0", "has a month": "month <= 12", "moves": "origin <> dest"
})
@dp.expect_all_or_fail({
    "from New York": "origin IN ('EWR', 'JFK', 'LGA')", "has a carrier": "length(carrier) = 2"
})"""
FLOWS = {
    "materialized view": "@dp.materialized_view{rules}\ndef copy(): return spark.table('{table}')",
    "streaming table": "@dp.table{rules}\ndef copy(): return spark.readStream.table('{table}')",
}


def compare(repeats: int) -> None:
    with connect_server() as server:
        spark = SparkSession.builder.remote(server.url).create()
        csv = str(Path("flights.csv").resolve())
        flights = spark.read.csv([csv] * COPIES, header=True, inferSchema=True, nullValue="NA")
        flights.write.saveAsTable("default.flights")
        for kind, flow in FLOWS.items():
            codes = [flow.format(rules=rules, table="default.flights") for rules in ("", RULES)]
            pairs = [
                [_seconds(Project(spark, server.folder), code) for code in codes]
                for _ in range(WARM_UPS + repeats)
            ]
            without, checked = map(statistics.median, zip(*pairs[WARM_UPS:]))
            print(
                f"{kind} of {COPIES} times the flights: no rules {without:.2f} s,"
                f" ten rules {checked:.2f} s, {checked / without:.2f}x (at most 1.1x)",
                flush=True,
            )
        spark.stop()


def _seconds(project: Project, code: str) -> float:
    """From the flow's start to its end, since a run notices that end only once a second."""
    project.conf = {}
    project.add("copy.py", code)
    with redirect_stdout(io.StringIO()):
        project.run()
    started, ended = (
        next(event.timestamp for event in project.events if event.message.endswith(state))
        for state in ("is STARTING.", "has COMPLETED.")
    )
    return float(ended.ToNanoseconds() - started.ToNanoseconds()) / 1e9
