"""The version under test, and real clusters of any build."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pyspark.firesteel_version import VERSION as VERSION

from support.servers import LOOPBACK, environment_of, wait_for

KEY = "spark.firesteel.version"


@contextmanager
def _daemon(home: Path, log: Path, ready: str, *command: str) -> Iterator[re.Match[str]]:
    with log.open("w") as output:
        process = subprocess.Popen(
            [str(home / "bin/spark-class"), *command, "--host", LOOPBACK, "--webui-port", "0"],
            env={**environment_of(home), "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield wait_for(lambda: re.search(ready, log.read_text()), f"{ready} in {log}")
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def standalone(folder: Path, *workers: Path) -> Iterator[str]:
    """Runs a master, and a worker from each Spark home. Executors log into `folder/work`."""
    deploy = "org.apache.spark.deploy"
    with ExitStack() as daemons:
        master = [f"{deploy}.master.Master", "--port", "0"]
        started = r"Starting Spark master at (\S+)"
        url = daemons.enter_context(_daemon(workers[0], folder / "master", started, *master))[1]
        for number, home in enumerate(workers):
            work = str(folder / "work" / str(number))
            worker = [f"{deploy}.worker.Worker", url, "--cores", "1", "--work-dir", work]
            log = folder / f"worker-{number}"
            daemons.enter_context(_daemon(home, log, "Successfully registered", *worker))
        yield url
