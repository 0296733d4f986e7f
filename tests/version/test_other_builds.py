"""An executor or a Python worker of another build fails with both versions."""

import os
import shlex
import shutil
import subprocess
import sys

import pyspark
import pytest

from support.builds import VERSION, standalone
from support.servers import environment_of, wait_for

OTHER = f"{pyspark.__version__}+firesteel.99"
UNNAMED = "stock Spark or firesteel.1"

JOB = """
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.getOrCreate()
try:
    print("sum:", spark.range(4).agg(F.sum(F.udf(lambda n: n, "long")("id"))).first()[0])
except Exception as error:
    print(error)
"""


@pytest.fixture
def submit(tmp_path):
    """Returns the job's sum or its error."""
    (tmp_path / "job.py").write_text(JOB)

    def run(home, master, **conf):
        conf = {"ui.enabled": "false", "pyspark.driver.python": sys.executable, **conf}
        options = [f"--conf=spark.{key}={value}" for key, value in conf.items()]
        command = [home / "bin/spark-submit", "--master", master, *options, "job.py"]
        environment = environment_of(home)
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout

    return run


def python_with_its_own_pyspark(folder, *path):
    """As a PEX file has, which ignores Spark's PYTHONPATH. It also prints, and leaves a helper."""
    python = folder / "python"
    own = shlex.quote(":".join(map(str, path)))
    python.write_text(
        '#!/bin/sh\n[ "$1" = -c ] && echo hello && (tail -f --pid=$PPID /dev/null &)\n'
        f'PYTHONPATH={own} exec {sys.executable} "$@"\n'
    )
    python.chmod(0o755)
    return {"pyspark.python": python}


def executor_logs(folder):
    return "".join(log.read_text() for log in folder.glob("work/**/stderr"))


@pytest.mark.parametrize("daemon", ["true", pytest.param("false", marks=pytest.mark.slow)])
def test_a_stock_worker(submit, spark_home, stock_home, tmp_path, daemon):
    conf = python_with_its_own_pyspark(tmp_path, *stock_home.glob("python/lib/*.zip"))
    error = submit(spark_home, "local[1]", **conf, **{"python.use.daemon": daemon})
    assert f"would run {pyspark.__version__} ({UNNAMED}), but the JVM runs {VERSION}" in error
    assert f"{stock_home}/python/lib/pyspark.zip" in error


@pytest.mark.slow
def test_a_worker_of_another_release(submit, spark_home, tmp_path):
    shutil.copytree(spark_home / "python/pyspark", tmp_path / "other/pyspark")
    (tmp_path / "other/pyspark/FIRESTEEL_VERSION").write_text(OTHER)
    py4j = spark_home.glob("python/lib/py4j*")
    conf = python_with_its_own_pyspark(tmp_path, tmp_path / "other", *py4j)
    assert f"run {OTHER}, but the JVM runs {VERSION}" in submit(spark_home, "local[1]", **conf)


@pytest.mark.slow
def test_our_worker_under_a_stock_jvm(submit, spark_home, stock_home, tmp_path):
    conf = python_with_its_own_pyspark(tmp_path, *spark_home.glob("python/lib/*.zip"))
    error = submit(stock_home, "local[1]", **conf)
    assert f"The Python worker runs {VERSION}" in error
    assert f"the JVM runs {UNNAMED}" in error


@pytest.mark.slow
def test_the_same_build_from_another_folder_is_taken(submit, spark_home, tmp_path):
    py4j = spark_home.glob("python/lib/py4j*")
    conf = python_with_its_own_pyspark(tmp_path, spark_home / "python", *py4j)
    assert submit(spark_home, "local[1]", **conf) == "sum: 6\n"


def test_our_driver_over_a_stock_jvm(stock_home):
    start = [sys.executable, "-c", "import pyspark; pyspark.SparkContext()"]
    environment = {**os.environ, "SPARK_HOME": str(stock_home)}
    error = subprocess.run(start, env=environment, capture_output=True, text=True).stderr
    assert f"The Python driver runs {VERSION}" in error
    assert f"the JVM runs {UNNAMED}. Unset SPARK_HOME" in error


@pytest.mark.slow
def test_one_stale_machine_does_not_fail_the_job(submit, spark_home, stock_home, tmp_path):
    with standalone(tmp_path, stock_home, spark_home) as master:
        assert submit(spark_home, master) == "sum: 6\n"
    assert f"runs {UNNAMED}, but the driver runs {VERSION}" in executor_logs(tmp_path)


def test_an_executor_of_another_release(submit, spark_home, tmp_path):
    version = tmp_path / "classes/org/apache/spark/firesteel/version.txt"
    version.parent.mkdir(parents=True)
    version.write_text(OTHER)
    with standalone(tmp_path, spark_home) as master:
        error = submit(spark_home, master, **{"executor.extraClassPath": tmp_path / "classes"})
    both = f"runs {OTHER}, but the driver runs {VERSION}"
    assert both in error
    assert both in executor_logs(tmp_path)


@pytest.mark.slow
def test_a_stock_executor(submit, spark_home, stock_home, tmp_path):
    with standalone(tmp_path, stock_home) as master:
        assert f"runs {UNNAMED}, but the driver runs {VERSION}" in submit(spark_home, master)


@pytest.mark.slow
def test_our_executor_under_a_stock_driver(spark_home, stock_home, tmp_path):
    """That driver waits for another executor, so only its log can tell."""
    log = tmp_path / "driver.log"
    (tmp_path / "job.py").write_text(JOB)
    with standalone(tmp_path, spark_home) as master, log.open("w") as output:
        command = [stock_home / "bin/spark-submit", "--master", master, tmp_path / "job.py"]
        environment = environment_of(stock_home)
        driver = subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=output)
        try:
            both = f"runs {VERSION}, but the driver runs {UNNAMED}"
            wait_for(lambda: both in log.read_text(), "the driver to log both versions")
        finally:
            driver.terminate()
            driver.wait()
