"""A pipeline's stored tables: their folders, and refreshes that end early."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlparse

from support.pipelines import Project
from support.servers import wait_for

NO_RETRIES = {"spark.sql.pipelines.maxFlowRetryAttempts": "0"}
MARK = ".pipeline_table.json"


def database_folder(project: Project) -> Path:
    location = project.spark.catalog.getDatabase(project.database).locationUri
    return Path(unquote(urlparse(location).path))


def forget(project: Project) -> None:
    """Leaves the catalog as a new server's, with the database's files where they were."""
    folder = database_folder(project)
    aside = folder.rename(folder.with_suffix(".aside"))
    project.spark.sql(f"DROP DATABASE {project.database} CASCADE")
    project.spark.sql(f"CREATE DATABASE {project.database}")
    folder.rmdir()
    aside.rename(folder)
    project.spark.catalog.setCurrentDatabase(project.database)


def land(project: Project, number: int, *, later: bool = False) -> Path:
    """Adds a file with one row of `id` and `day` to what `stream` reads."""
    file = project.folder / "landing" / f"{number}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"id": number, "day": f"d{number % 2}"}))
    if later:
        # A stream takes files in the order of their times.
        os.utime(file, (time.time() + 5,) * 2)
    return file


def stream(project: Project, **options: object) -> str:
    reader = f'spark.readStream.schema("day STRING, id INT").options(**{options})'
    return f'{reader}.json("{project.folder}/landing")'


def define_stalling_view(project: Project, options: str) -> None:
    """A view of `id`, `later` and `part`, whose write waits in its last task until `go` exists."""
    project.add(
        "view.py",
        f"""
        import pathlib, time

        @F.udf("long")
        def stall(n):
            if n == 3:
                pathlib.Path("{project.folder}/stalled").touch()
                while not pathlib.Path("{project.folder}/go").exists():
                    time.sleep(0.05)
            return n

        @dp.materialized_view({options})
        def view():
            rows = spark.range(0, 4, 1, 4)
            constants = F.lit(0).alias("later"), F.lit(7).alias("part")
            return rows.select(stall("id").alias("id"), *constants)
        """,
    )


@contextmanager
def stalled(project: Project) -> Iterator[None]:
    """Waits for the stalling view's write to stall, and lets it go on afterwards."""
    try:
        wait_for((project.folder / "stalled").exists, "the write")
        yield
    finally:
        (project.folder / "go").touch()
