"""Someone with a download and no checkout."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path

from support.lines import has
from support.servers import LOOPBACK

FLIGHTS = 300

# What each example prints for the flights below, by the feature that it needs.
EXAMPLES = {
    "columnar UDF operator": ("python_udf.py", r"ColumnarArrowEvalPython(?s:.*)UA\| +300\| +5\.0"),
    "broadcast, Python": ("broadcast.py", r"over an hour later than usual: 1\n"),
    "plain UDFs and groups by columns": (
        "flights.py",
        r"1 flights were over an hour(?s:.*)morning is worst, with 6 (?s:.*)In 300 flights",
    ),
    "pipelines": ("pipeline.py", r"late \(keep\): 1 failed(?s:.*)EWR +300 +10\.0 +6\.0"),
}


class User:
    """Works in a folder, with none of the variables of `./build.sh env`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if name == "SPARK_SUBMIT_OPTS"
            or not name.startswith(("SPARK_", "PYSPARK_", "PYTHONPATH"))
        }
        ours = (os.environ["SPARK_HOME"], sys.prefix)
        path = [part for part in os.get_exec_path() if not part.startswith(ours)]
        self.environment.update(PATH=os.pathsep.join(path), SPARK_LOCAL_IP=LOOPBACK)

    def add_to_path(self, programs: Path) -> None:
        self.environment["PATH"] = f"{programs}{os.pathsep}{self.environment['PATH']}"

    def attempt(
        self, *command: str | Path, typed: str = "", **variables: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.folder,
            env={**self.environment, **variables},
            input=typed,
            capture_output=True,
            text=True,
        )

    def run(self, *command: str | Path, typed: str = "", **variables: str) -> str:
        done = self.attempt(*command, typed=typed, **variables)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def install(self, *requirements: str | Path) -> None:
        """Makes a virtual environment with these, and activates it."""
        self.run(sys.executable, "-m", "venv", "venv")
        self.add_to_path(self.folder / "venv/bin")
        self.run("python", "-m", "pip", "install", "--no-compile", *requirements)

    def run_example(self, file: str, spark_home: Path, *runner: str, **variables: str) -> str:
        rows = [f"UA,{n},N1,EWR,IAH,5,10,{305 if n == 0 else 5}" for n in range(FLIGHTS)]
        heading = "carrier,flight,tailnum,origin,dest,hour,dep_delay,arr_delay"
        (self.folder / "flights.csv").write_text("\n".join([heading, *rows]))
        return self.run(*runner, spark_home / "examples" / file, "flights.csv", **variables)

    def check_example(self, feature: str, spark_home: Path, *runner: str, **variables: str) -> None:
        file, expected = EXAMPLES[feature]
        output = self.run_example(file, spark_home, *runner, **variables)
        assert re.search(expected, output), output

    def check_examples(self, spark_home: Path, **variables: str) -> None:
        for feature in filter(has, EXAMPLES):
            self.check_example(feature, spark_home, "python", **variables)
