"""A benchmark starts itself again for each Spark, since a process can import only one PySpark."""

from __future__ import annotations

import os
from pathlib import Path

from support.servers import environment_of

TESTS = Path(__file__).parents[1]


def benchmark_environment(spark_home: Path | str) -> dict[str, str]:
    """The environment in which `python -m bench.NAME` runs with this Spark."""
    environment = environment_of(spark_home)
    return {**environment, "PYTHONPATH": f"{environment['PYTHONPATH']}{os.pathsep}{TESTS}"}
