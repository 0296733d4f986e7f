"""The scripts of sbin/ for a whole cluster, the history server and the Thrift server."""

import json
import re
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from support.builds import KEY, VERSION
from support.servers import LOOPBACK, free_port, listening_hosts, wait_for
from support.users import User


def pids(user):
    return [int(file.read_text()) for file in user.folder.glob("*.pid")]


def logs(user):
    return "".join(log.read_text() for log in user.folder.glob("*.out"))


@pytest.fixture
def operator(spark_home, tmp_path):
    """Keeps settings, logs and process ids in its own folder."""
    user = User(tmp_path)
    for programs in (spark_home / "bin", spark_home / "sbin", Path(sys.executable).parent):
        user.add_to_path(programs)
    for kind in ("CONF", "LOG", "PID", "WORKER"):
        user.environment[f"SPARK_{kind}_DIR"] = str(tmp_path)
    yield user
    for pid in pids(user):
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()


def stop(user, script):
    running = list(map(psutil.Process, pids(user)))
    user.run(script)
    wait_for(lambda: not any(map(is_alive, running)), "the daemons to end")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_list_of_workers_from_windows_and_a_command_with_spaces(operator):
    (operator.folder / "workers").write_bytes(
        b"\xef\xbb\xbflocalhost\r\n\r\n# spare\r\n localhost  # again"
    )
    assert operator.run("workers.sh", "printf", "%s|", "a b", "$c") == 2 * "localhost: a b|$c|\n"


@pytest.mark.parametrize(
    ("hosts", "message"), [("localhost", "failed on localhost"), ("# none", "names no host")]
)
def test_a_command_that_fails_or_has_no_host_fails_the_script(operator, hosts, message):
    (operator.folder / "workers").write_text(hosts)
    done = operator.attempt("workers.sh", "false")
    assert done.returncode == 1
    assert message in done.stderr


@pytest.mark.slow
def test_a_whole_cluster_starts_is_decommissioned_and_stops(operator):
    operator.environment.update(
        SPARK_MASTER_PORT=str(free_port()), SPARK_WORKER_OPTS="-Dspark.decommission.enabled=true"
    )
    operator.run("start-all.sh")
    wait_for(lambda: "Registering worker" in logs(operator), "the worker")
    operator.run("decommission-worker.sh")
    wait_for(lambda: "Decommissioning worker" in logs(operator), "the decommissioning")
    assert len(pids(operator)) == 2
    stop(operator, "stop-all.sh")


@pytest.mark.slow
def test_the_history_server_shows_the_build_and_the_operator(operator, spark_home):
    events, port = operator.folder / "events", free_port()
    events.mkdir()
    settings = {
        "eventLog.enabled": "true",
        "eventLog.dir": events.as_uri(),
        "history.fs.logDirectory": events.as_uri(),
        "history.ui.port": port,
    }
    lines = [f"spark.{key} {value}\n" for key, value in settings.items()]
    (operator.folder / "spark-defaults.conf").write_text("".join(lines))
    operator.check_example("columnar UDF operator", spark_home, "spark-submit")
    operator.run("start-history-server.sh")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        with suppress(OSError):
            return json.load(direct.open(f"http://{LOOPBACK}:{port}/api/v1/applications{path}"))

    (application,) = wait_for(lambda: get(""), "the application")
    assert [KEY, VERSION] in get(f"/{application['id']}/environment")["sparkProperties"]
    nodes = {
        node["nodeName"] for query in get(f"/{application['id']}/sql") for node in query["nodes"]
    }
    assert "ColumnarArrowEvalPython" in nodes
    stop(operator, "stop-history-server.sh")


@pytest.mark.slow
def test_the_thrift_server_answers_on_loopback(operator):
    port = free_port()
    operator.run("start-thriftserver.sh", "--hiveconf", f"hive.server2.thrift.port={port}")
    wait_for(lambda: re.search(f"Starting ThriftBinary.* {port}", logs(operator)), "the server")
    assert listening_hosts(*pids(operator)) == {LOOPBACK}
    query = ["beeline", "-u", f"jdbc:hive2://{LOOPBACK}:{port}", "-e", f"SET {KEY}"]
    assert VERSION in operator.run(*query)
    stop(operator, "stop-thriftserver.sh")
