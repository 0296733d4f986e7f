"""Real Spark processes for tests, on loopback."""

from __future__ import annotations

import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")

LOOPBACK = "127.0.0.1"
STARTED = re.compile(r"Spark Connect server started at: \S+:(\d+)")


@dataclass(frozen=True)
class ConnectServer:
    url: str
    folder: Path
    """Its working directory, which holds `local/`, `warehouse/` and `server.log`."""
    pid: int


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as free:
        return int(free.getsockname()[1])


def jcmd(pid: int, command: str) -> str:
    return subprocess.check_output(["jcmd", str(pid), command], text=True)


def listening_hosts(pid: int) -> set[str]:
    """The addresses that a process listens on, with IPv4 ones in their own notation."""
    sockets = psutil.Process(pid).net_connections("tcp")
    return {s.laddr[0].removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN}


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = 120) -> T:
    """Returns the first true value of the condition."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return value


def environment_of(spark_home: Path | str) -> dict[str, str]:
    """This process's environment, with another Spark in place of its own."""
    python = Path(spark_home, "python")
    return {
        **os.environ,
        "SPARK_HOME": str(spark_home),
        "SPARK_LOCAL_IP": LOOPBACK,
        "PATH": os.pathsep.join([str(Path(spark_home, "bin")), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join(map(str, [python, *python.glob("lib/py4j-*.zip")])),
    }


@contextmanager
def connect_server(
    conf: Mapping[str, str | None] | None = None,
    master: str = "local[2]",
    spark_home: Path | str | None = None,
) -> Iterator[ConnectServer]:
    """
    Runs a Connect server, by default Firesteel's, and ends all of its processes afterwards. A
    setting of None is left to the server.
    """
    with tempfile.TemporaryDirectory(prefix="firesteel-server-") as name:
        folder = Path(name)
        options = {
            "spark.connect.grpc.binding.address": LOOPBACK,
            "spark.connect.grpc.binding.port": "0",
            "spark.executor.defaultJavaOptions": os.environ.get("SPARK_SUBMIT_OPTS"),
            "spark.local.dir": folder / "local",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": folder / "warehouse",
            "spark.ui.enabled": "false",
            **(conf or {}),
        }
        log = folder / "server.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [
                    "spark-submit",
                    f"--master={master}",
                    "--class=org.apache.spark.sql.connect.service.SparkConnectServer",
                    *(f"--conf={k}={v}" for k, v in options.items() if v is not None),
                    "spark-internal",
                ],
                cwd=folder,
                env=environment_of(spark_home or os.environ["SPARK_HOME"]),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

        def announcement() -> re.Match[str] | None:
            text = log.read_text(errors="replace")
            if process.poll() is not None:
                raise RuntimeError(f"the Connect server ended at once:\n{text[-3000:]}")
            return STARTED.search(text)

        try:
            port = wait_for(announcement, "the Connect server", seconds=180)[1]
            yield ConnectServer(f"sc://{LOOPBACK}:{port}", folder, process.pid)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout=20)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
