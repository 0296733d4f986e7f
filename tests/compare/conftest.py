import os
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def job():
    return Path(__file__).with_name("job.py")


@pytest.fixture(scope="session")
def quick():
    """Options of spark-submit."""
    conf = ["spark.ui.enabled=false", "spark.sql.shuffle.partitions=2"]
    return ["--master", "local[2]", *(word for each in conf for word in ("--conf", each))]


@pytest.fixture
def compare(tmp_path, stock_home):
    environment = {
        **os.environ,
        "JAVA_TOOL_OPTIONS": f"-XX:TieredStopAtLevel=1 -Djava.io.tmpdir={tmp_path}",
        "SPARK_HOME": str(stock_home),  # As someone has it who tries Firesteel.
    }

    def run(*arguments):
        command = ["firesteel-compare", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.fixture(scope="session")
def rows_of():
    """A report's table: each row's figures and the notes below it, by its title."""

    def read(report):
        table = re.search(r"(?ms)^Query  .*?\n(.*?)\n\n", report)[1]
        rows = {}
        for row in re.split(r"\n(?! )", table):
            first, *notes = row.split("\n    ")
            title, *figures = re.split("  +", first)
            rows[re.sub(r"^(\d+|-) ", "", title)] = (figures, notes)
        return rows

    return read
