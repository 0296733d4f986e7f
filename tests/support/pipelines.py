"""A pipeline project in a folder, run in this process or through the command line."""

from __future__ import annotations

import json
import subprocess
import sys
import textwrap
import traceback
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pyspark.pipelines import cli
from pyspark.pipelines.spark_connect_graph_element_registry import SparkConnectGraphElementRegistry
from pyspark.pipelines.spark_connect_pipeline import create_dataflow_graph, start_run
from pyspark.sql import SparkSession

from support.servers import environment_of

HEADER = """\
from pyspark import pipelines as dp
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.active()
"""


class RunFailed(Exception):
    """Its text is all that the user would see: the run's events, and then the traceback."""


class Project:
    """Has a database of its own. Its files load in the order in which they were first added."""

    def __init__(self, spark: SparkSession, parent: Path) -> None:
        self.spark = spark
        self.database = f"db_{uuid.uuid4().hex[:8]}"
        self.folder = parent / self.database
        # The run looks for finished flows once a second, which is most of a small run's time.
        self.conf = {"spark.sql.pipelines.execution.streamstate.pollingInterval": "0"}
        self.graph_id = ""
        self.events: list[Any] = []
        self._files: list[str] = []
        self._sources: set[str] = set()
        self.folder.mkdir()
        spark.sql(f"CREATE DATABASE {self.database}")
        spark.catalog.setCurrentDatabase(self.database)

    def add(self, file: str, code: str) -> None:
        header = HEADER if file.endswith(".py") else ""
        (self.folder / file).write_text(header + textwrap.dedent(code))
        if file not in self._files:
            self._files.append(file)

    def source(self, name: str, query: str, mode: str = "overwrite") -> None:
        """Writes a table that is no part of the pipeline."""
        self._sources.add(name)
        self.spark.sql(query).coalesce(1).write.saveAsTable(f"{self.database}.{name}", mode=mode)

    def register(self) -> None:
        """Creates the graph, as the command line does before it starts a run."""
        path = self._write_spec()
        spec = cli.load_pipeline_spec(path)
        self.graph_id = create_dataflow_graph(self.spark, None, self.database, self.conf)
        registry = SparkConnectGraphElementRegistry(self.spark, self.graph_id)
        cli.register_definitions(path, registry, spec, self.spark, self.graph_id)

    def start(
        self,
        *,
        dry: bool = False,
        refresh: Sequence[str] = (),
        full_refresh: Sequence[str] = (),
        full_refresh_all: bool = False,
    ) -> Iterator[dict[str, Any]]:
        return start_run(
            self.spark, self.graph_id, full_refresh, full_refresh_all, refresh, dry, self.storage
        )

    def run(self, **options: Any) -> None:
        self.events = []
        try:
            for key, value in self.conf.items():
                self.spark.conf.set(key, value)
            self.register()
            for response in self.start(**options):
                if "pipeline_event_result" in response:
                    self.events.append(response["pipeline_event_result"].event)
        except Exception:
            messages = [event.message for event in self.events]
            raise RunFailed("\n".join([*messages, traceback.format_exc()])) from None
        finally:
            for key in self.conf:
                self.spark.conf.unset(key)

    def launch(self, url: str, spark_home: Path, *arguments: str) -> subprocess.Popen[str]:
        """Starts the command line of that Spark, with all of its output in one pipe."""
        self._write_spec()
        return subprocess.Popen(
            [sys.executable, "-m", "pyspark.pipelines.cli", *arguments],
            cwd=self.folder,
            env={**environment_of(spark_home), "SPARK_REMOTE": url},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    @property
    def storage(self) -> str:
        return (self.folder / "storage").as_uri()

    def tables(self) -> set[str]:
        """The tables that runs have created."""
        listed = self.spark.sql(f"SHOW TABLES IN {self.database}").collect()
        return {row.tableName for row in listed} - self._sources

    def columns(self, table: str) -> list[str]:
        return self.spark.table(f"{self.database}.{table}").columns

    def rows(self, table: str) -> list[tuple[Any, ...]]:
        name = f"{self.database}.{table}"
        self.spark.catalog.refreshTable(name)
        return sorted(map(tuple, self.spark.table(name).collect()), key=repr)

    def counts(self) -> dict[str | tuple[str, str], tuple[int, int, dict[str, int]]]:
        """The last run's rows written, dropped and failed by rule, by flow or by flow and view."""
        found = {}
        for event in self.events:
            if event.HasField("flow_counts"):
                counts = event.flow_counts
                flow = counts.flow_name.split(".")[-1]
                key = (flow, counts.view_name) if counts.view_name else flow
                failed = {rule.name: rule.rows_failed for rule in counts.expectations}
                found[key] = (counts.rows_written, counts.rows_dropped, failed)
        return found

    def _write_spec(self) -> Path:
        spec = {
            "name": self.database,
            "database": self.database,
            "storage": self.storage,
            "configuration": self.conf,
            "libraries": [{"glob": {"include": file}} for file in self._files],
        }
        path = self.folder / "spark-pipeline.yml"
        path.write_text(json.dumps(spec))
        return path
