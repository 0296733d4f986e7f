"""A real rebase, in a copy of the checkout."""

import subprocess
import tarfile

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

PINNED, NEXT = "4.1.2", "4.1.3"

BROADCAST_TO_A_UDF = """
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

spark = SparkSession.builder.remote("local[1]").getOrCreate()
offset = spark.broadcast(40)
frame = spark.range(2, 3).select(udf(lambda n: n + offset.value, "long", useArrow=True)("id"))
print(spark.version, frame.first()[0])
"""


def lock_and_patches(checkout):
    files = [checkout.root / "upstream.lock", *checkout.patches.iterdir()]
    return {path.name: path.read_bytes() for path in files}


def test_rebase_onto_the_next_release_gives_a_working_tarball(copy):
    before = lock_and_patches(copy)
    if copy.line != "4.1" or f'spark = "{PINNED}"'.encode() not in before["upstream.lock"]:
        pytest.skip(f"the line is not on {PINNED}")

    result = copy.run("rebase", "--onto", NEXT)
    if result.returncode != 0:
        # Not every mirror has the sources of connect-common, which one patch needs.
        assert "broadcast-jvm-client.patch changes files whose sources" in result.stderr
        assert lock_and_patches(copy) == before
        result = copy.run("rebase", "--skip")
    assert result.returncode == 0, result.stderr
    with tarfile.open(result.stdout.splitlines()[-1]) as tarball:
        assert tarball.next().name.startswith(f"firesteel-{NEXT}-bin/")

    after = lock_and_patches(copy)
    assert after.keys() <= before.keys()
    copy.output_of("checkout")
    copy.output_of("save")
    assert lock_and_patches(copy) == after
    assert "Compiling" not in copy.run("dist").stderr

    script = copy.output_of("env") + 'SPARK_LOCAL_IP=127.0.0.1 python -c "$1"'
    command = ["bash", "-c", script, "bash", BROADCAST_TO_A_UDF]
    output = subprocess.check_output(command, cwd=copy.root, text=True)
    assert output.splitlines()[-1] == f"{NEXT} 42"
