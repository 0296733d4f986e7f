"""One Spark in a process of its own, which runs workloads on request."""

from __future__ import annotations

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from bench.udfs import jobs, workloads
from bench.udfs.catalogue import WORKLOADS
from support.servers import LOOPBACK, environment_of

CORES = 2
BATCH_ROWS = 10_000
SAMPLE_ROWS = 20 * BATCH_ROWS

Request = Callable[..., Any]


@contextmanager
def driver_of(spark_home: Path, sail: Path | None = None) -> Iterator[Request]:
    """Yields a function that calls a method of a `Driver` in a fresh process with this Spark.

    With a folder that has `pysail`, this Spark is only the client of Sail.
    """
    kind = SailDriver if sail else Driver
    environment = environment_of(spark_home)
    # A spawned process takes this one's environment and module path as they are when it starts.
    module_path = [*environment["PYTHONPATH"].split(os.pathsep), *sys.path]
    module_path += [str(sail)] if sail else []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:

        def request(method: str, *arguments: object) -> Any:
            return process.submit(_serve, kind, method, *arguments).result()

        with mock.patch.dict(os.environ, environment), mock.patch("sys.path", module_path):
            started = request("home")
        if started != spark_home:
            raise RuntimeError(f"the driver for {spark_home} imported pyspark from {started}")
        yield request
        request("stop")


def _serve(kind: type, method: str, *arguments: object) -> Any:
    return getattr(_driver(kind), method)(*arguments)


@cache
def _driver(kind: type) -> Driver:
    return kind()


class Driver:
    workload: workloads.Workload
    source: DataFrame

    def __init__(self) -> None:
        cloudpickle.register_pickle_by_value(workloads)
        cloudpickle.register_pickle_by_value(jobs)
        self.spark = self.start()

    def start(self) -> SparkSession:
        conf: dict[str, Any] = {
            "spark.driver.memory": "2g",
            "spark.log.level": "ERROR",
            # On stock 4.2.0 a plain UDF hangs with this on.
            "spark.sql.execution.arrow.pythonUDF.columnarInput.enabled": "false",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        return SparkSession.builder.master(f"local[{CORES}]").config(map=conf).getOrCreate()

    def home(self) -> Path:
        return Path(F.__file__).parents[4]

    def stop(self) -> None:
        self.spark.stop()

    def write_table(self, name: str, data: Path, scale: float) -> None:
        WORKLOADS[name].table.write(self.spark, data, scale)

    def open(self, name: str, data: Path, scale: float) -> None:
        self.workload = WORKLOADS[name]
        session = self.new_session()
        for key, value in self.workload.conf.items():
            session.conf.set(key, value)
        table = self.workload.table
        rows = session.read.load(str(table.folder(data, scale)), table.format)
        self.source = self.workload.before(rows)

    def new_session(self) -> SparkSession:
        self.spark.catalog.clearCache()
        return self.spark.newSession()

    def checksum(self) -> tuple[object, ...]:
        return self.workload.checksum(self.source)

    def seconds(self) -> float:
        return _seconds(lambda: self.workload.run(self.source))

    def peak_memory(self) -> tuple[int, int]:
        """The most resident bytes of the JVM, and of all Python processes, during one run."""
        assert self.spark._jvm is not None
        self.spark._jvm.System.gc()  # Gives back the heap that earlier workloads grew.
        time.sleep(0.5)  # G1 does that in the background.
        (jvm,) = (child for child in psutil.Process().children() if child.name() == "java")
        samples: list[tuple[int, int]] = []
        with ThreadPoolExecutor(1) as thread:
            run = thread.submit(self.seconds)
            while not samples or not wait([run], timeout=0.05).done:
                with suppress(psutil.NoSuchProcess):
                    pythons = [psutil.Process(), *jvm.children(recursive=True)]
                    python = sum(each.memory_info().rss for each in pythons)
                    samples.append((jvm.memory_info().rss, python))
            run.result()
        return max(sample[0] for sample in samples), max(sample[1] for sample in samples)

    def floor(self) -> float:
        """The query with a built-in for the UDF, plus the bare functions spread over the cores."""
        if not self.workload.calls:
            return 0.0
        without_python = self.workload.query_without_python
        query = min(
            _seconds(lambda: workloads.write(without_python(self.source))) for _ in range(4)
        )
        rows: Any = self.source.selectExpr(*self.workload.arguments).limit(SAMPLE_ROWS)
        sample = pa.Table.from_batches(rows._collect_as_arrow())
        functions = 0.0
        for batch in sample.combine_chunks().to_batches(BATCH_ROWS):
            result = None
            for call in self.workload.calls:
                columns = batch.columns if result is None else [pa.array(result)]
                arguments = [call.api.unpack(column) for column in columns]
                start = time.perf_counter()
                result = call.api.call(call.function, *arguments)
                functions += time.perf_counter() - start
        return query + functions * self.source.count() / sample.num_rows / CORES


class SailDriver(Driver):
    """Sail is a Spark Connect server in Rust, which runs Python functions in its own process."""

    def start(self) -> SparkSession:
        self.server = import_module("pysail.spark").SparkConnectServer(ip=LOOPBACK)
        self.server.start()
        return self.connect()

    def new_session(self) -> SparkSession:
        # A session that outlives the server retries its last requests, and the process never exits.
        self.spark.stop()
        self.spark = self.connect()
        return self.spark

    def connect(self) -> SparkSession:
        host, port = self.server.listening_address
        return SparkSession.builder.remote(f"sc://{host}:{port}").create()

    def stop(self) -> None:
        super().stop()
        self.server.stop()


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
