"""The tarball, unpacked in an awkward folder, as a standalone cluster with a Connect server."""

import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from support.lines import has, needs_connect, since
from support.servers import LOOPBACK, STARTED, environment_of, free_port, wait_for
from support.users import User

pytestmark = pytest.mark.slow


@dataclass
class Cluster:
    home: Path
    user: User
    master: str

    def logs(self, daemon):
        return "".join(log.read_text() for log in self.home.glob(f"logs/*{daemon}-*.out"))

    def processes(self):
        jars = str(self.home / "jars")
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if jars in " ".join(each.info["cmdline"] or [])]


def configure(home, name, lines):
    template = (home / "conf" / f"{name}.template").read_text()
    (home / "conf" / name).write_text("\n".join([template, *lines, ""]))


@pytest.fixture(scope="module")
def cluster(tarball, tmp_path_factory):
    user = User(tmp_path_factory.mktemp("cluster"))
    parent = user.folder / "our sparks"
    parent.mkdir()
    user.run("tar", "xzf", tarball, "-C", parent)
    home = parent / tarball.stem
    for programs in (home / "bin", home / "sbin", Path(sys.executable).parent):
        user.add_to_path(programs)
    port = free_port()
    cluster = Cluster(home, user, f"spark://{LOOPBACK}:{port}")

    configure(home, "log4j2.properties", [])
    variables = [f"SPARK_MASTER_HOST={LOOPBACK}", f"SPARK_MASTER_PORT={port}"]
    variables += ["SPARK_WORKER_INSTANCES=2", "SPARK_WORKER_CORES=1", "SPARK_WORKER_MEMORY=1g"]
    configure(home, "spark-env.sh", [*variables, f"SPARK_PID_DIR='{home}/pids'"])
    settings = [f"spark.connect.grpc.binding.address {LOOPBACK}", "spark.sql.shuffle.partitions 2"]
    configure(home, "spark-defaults.conf", [*settings, "spark.ui.enabled false"])
    try:
        user.run("start-master.sh")
        user.run("start-worker.sh", cluster.master)
        wait_for(lambda: cluster.logs("Master").count("Registering worker") == 2, "two workers")
        yield cluster
        user.run("stop-worker.sh")
        user.run("stop-master.sh")
        wait_for(lambda: not cluster.processes(), "the daemons to end", seconds=30)
    finally:
        for process in cluster.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        shutil.rmtree(parent, ignore_errors=True)


@needs_connect
def test_every_feature_works_through_its_connect_server(cluster):
    user = cluster.user
    options = ["--master", cluster.master, "--conf", "spark.connect.grpc.binding.port=0"]
    user.run("start-connect-server.sh", *options)
    try:
        port = wait_for(lambda: STARTED.search(cluster.logs("ConnectServer")), "the server")[1]
        path = environment_of(cluster.home)["PYTHONPATH"]
        user.check_examples(cluster.home, SPARK_REMOTE=f"sc://{LOOPBACK}:{port}", PYTHONPATH=path)
        assert cluster.logs("Worker").count("Asked to launch executor") >= 2
        sockets = [s for each in cluster.processes() for s in each.net_connections("tcp")]
        addresses = {s.laddr.ip.rpartition(":")[2] for s in sockets if s.status == "LISTEN"}
        assert addresses == {LOOPBACK}
        assert "Stop it first" in user.attempt("start-connect-server.sh", *options).stdout
    finally:
        user.run("stop-connect-server.sh")


def test_spark_submit(cluster):
    submit = ["spark-submit", "--master", cluster.master]
    cluster.user.check_example("columnar UDF operator", cluster.home, *submit)


@pytest.mark.parametrize(
    ("shell", "typed"),
    [
        (
            "pyspark",
            "b = spark.broadcast(3); print(sc.range(1).map(lambda _: b.value * 1111).first())",
        ),
        ("spark-shell", "println(spark.range(1111).count() * spark.broadcast(3).value)"),
        ("spark-sql", "SELECT 3 * count(*) FROM range(1111);"),
        pytest.param(
            "spark-connect-shell",
            "println(spark.range(1111).count() * spark.broadcast(3).value)",
            marks=since("4.0", "this shell"),
        ),
    ],
)
def test_the_shell(cluster, shell, typed):
    options = ["--master", cluster.master, "--conf", "spark.connect.grpc.binding.port=0"]
    interactive = {"PYSPARK_DRIVER_PYTHON_OPTS": "-i"}
    assert "3333" in cluster.user.run(shell, *options, typed=typed + "\n", **interactive)


@pytest.mark.skipif(not has("pipelines"), reason="this line has no pipelines")
def test_spark_pipelines(cluster):
    user = cluster.user
    user.run("spark-pipelines", "init", "--name", "starter")
    run = ["run", "--spec", "starter/spark-pipeline.yml"]
    assert "Run is COMPLETED" in user.run("spark-pipelines", *run)


def test_a_daemon_that_dies_at_once_fails_its_script(cluster, tmp_path):
    elsewhere = {"SPARK_CONF_DIR": str(tmp_path), "SPARK_PID_DIR": str(tmp_path)}
    done = cluster.user.attempt(
        "start-master.sh", **elsewhere, SPARK_LOG_DIR=str(tmp_path), SPARK_DAEMON_MEMORY="lots"
    )
    assert done.returncode == 1
    assert "Invalid maximum heap size" in done.stdout
