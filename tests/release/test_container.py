"""The image's scripts, given what Spark gives a pod. They run here, with no container."""

import re
import subprocess
import sys

import pytest

from support.builds import standalone
from support.servers import LOOPBACK, environment_of, wait_for

SCRIPTS = "kubernetes/dockerfiles/spark"

JOB = """
import sys
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.getOrCreate()
conf = spark.sparkContext.getConf()
print("driver", conf.get("spark.app.id"), conf.get("spark.driver.port"), flush=True)
option = F.expr("reflect('java.lang.System', 'getProperty', 'our.option')")
query = spark.range(1).select(F.udf(lambda n: n + 41, "long")("id"), option)
print("row", *query.first(), "Columnar" in query._jdf.queryExecution().toString(), flush=True)
sys.stdin.read()
"""


def test_the_dockerfile_copies_what_the_tarball_has_and_does_not_run_as_root(spark_home):
    steps = (spark_home / SCRIPTS / "Dockerfile").read_text()
    sources = [name for line in re.findall(r"(?m)^COPY (.*) \S+$", steps) for name in line.split()]
    assert "jars" in sources
    assert [name for name in sources if not (spark_home / name).exists()] == []
    assert re.findall(r"(?m)^(?:ARG|USER) (.*)", steps) == ["spark_uid=185", "$spark_uid"]


def test_any_other_command_is_run_as_it_is(spark_home):
    command = [spark_home / SCRIPTS / "entrypoint.sh", "printf", "%s|", "two words", "*"]
    assert subprocess.check_output(command, text=True) == "two words|*|"


@pytest.mark.slow
def test_a_driver_and_an_executor_run_a_udf_and_the_executor_is_decommissioned(
    spark_home, tmp_path
):
    (tmp_path / "job.py").write_text(JOB)
    entry, log = spark_home / SCRIPTS / "entrypoint.sh", tmp_path / "pods.log"

    def pod(*arguments, **variables):
        with log.open("a") as output:
            return subprocess.Popen(
                [entry, *arguments],
                cwd=tmp_path,
                env={**environment_of(spark_home), **variables},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )

    def said(pattern):
        return wait_for(lambda: re.search(pattern, log.read_text()), f"{pattern} in {log}")

    # The application asks for more memory than the worker has, so the pod is its only executor.
    conf = ["executor.memory=9999g", "decommission.enabled=true", "ui.enabled=false"]
    options = [f"--conf=spark.{each}" for each in [*conf, f"pyspark.python={sys.executable}"]]
    with standalone(tmp_path, spark_home) as master:
        pods = [
            pod(
                "driver", "--master", master, *options, "job.py", SPARK_DRIVER_BIND_ADDRESS=LOOPBACK
            )
        ]
        try:
            application, port = said(r"driver (app\S+) (\d+)").groups()
            jvm = ["-Dour.option=overridden"] * 10 + ["-Dour.option=a = b"]
            opened = ["java.nio", "sun.nio.ch", "java.lang.invoke", "java.util"]
            jvm += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened]
            pods.append(
                pod(
                    "executor",
                    SPARK_APPLICATION_ID=application,
                    SPARK_DRIVER_URL=f"spark://CoarseGrainedScheduler@{LOOPBACK}:{port}",
                    SPARK_EXECUTOR_CORES="1",
                    SPARK_EXECUTOR_ID="1",
                    SPARK_EXECUTOR_MEMORY="600m",
                    SPARK_EXECUTOR_POD_IP=LOOPBACK,
                    SPARK_EXECUTOR_POD_NAME="pod-1",
                    SPARK_RESOURCE_PROFILE_ID="0",
                    **{f"SPARK_JAVA_OPT_{n}": option for n, option in enumerate(jvm)},
                )
            )
            assert said("(?m)^row (.*)")[1] == "41 a = b True"
            with subprocess.Popen([spark_home / SCRIPTS / "decom.sh"]) as hook:
                assert pods[1].wait(timeout=120) == 0
            assert hook.returncode == 0
            assert "Finished decommissioning" in log.read_text()
        finally:
            for each in pods:
                each.kill()
                each.communicate()
