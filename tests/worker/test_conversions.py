"""Our workers beside stock Spark's, value for value and type for type."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.servers import environment_of

CONF = {
    "spark.sql.execution.arrow.maxRecordsPerBatch": 6,
    "spark.sql.execution.pythonUDF.arrow.enabled": "true",
    "spark.sql.session.timeZone": "America/Los_Angeles",
    "spark.ui.enabled": "false",
}


def test_values_types_and_errors_are_those_of_stock_spark(spark_home, stock_home, tmp_path):
    def described_by(home):
        environment = environment_of(home)
        environment.pop("SPARK_CONNECT_MODE_ENABLED", None)
        environment["PYTHONPATH"] += os.pathsep + str(Path(__file__).parents[1])
        options = [f"--conf={key}={value}" for key, value in CONF.items()]
        program = Path(__file__).with_name("describe_conversions.py")
        command = [home / "bin/spark-submit", "--master=local[1]", *options, program]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return [line for line in done.stdout.splitlines() if line.startswith("> ")]

    with ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(described_by, [spark_home, stock_home])
    assert ours == theirs
    assert sum(line.endswith("]") for line in ours) > 70
