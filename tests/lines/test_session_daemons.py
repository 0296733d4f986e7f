"""A session's Python daemon ends once it has been idle, and not before."""

import os
import time

import psutil
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from support.lines import since
from support.servers import connect_server, jcmd, wait_for

pytestmark = since("3.5", "a daemon for each session")

# A worker that is kept for reuse would hold its daemon for another minute.
CONF = {"spark.python.daemon.sessionIdleTimeout": "1s", "spark.python.worker.reuse": "false"}
# Spark looks at a daemon every ten seconds.
PAST_A_CHECK_SECONDS = 12


def test_an_idle_daemon_ends_and_the_next_task_starts_another(tmp_path):
    def run_a_task(spark, seconds):
        def describe():
            time.sleep(seconds)
            return os.getppid(), __import__("rates").RATE

        return spark.range(1).select(F.udf(describe, "daemon int, rate int")()).first()[0]

    with connect_server(CONF) as server:

        def daemon_threads():
            dump = jcmd(server.pid, "Thread.print")
            return [name for name in ('"Idle Worker Monitor', " reader for ") if name in dump]

        spark = SparkSession.builder.remote(server.url).create()
        # Spark 4.0's clients share a pool for this, which collecting an earlier session shuts down.
        spark.client.disable_reattachable_execute()
        (tmp_path / "rates.py").write_text("RATE = 3")
        spark.addArtifacts(str(tmp_path / "rates.py"), pyfile=True)

        first = run_a_task(spark, PAST_A_CHECK_SECONDS)
        wait_for(lambda: not psutil.pid_exists(first.daemon), "the daemon to end", 30)
        wait_for(lambda: not daemon_threads(), "its threads to end", 30)

        second = run_a_task(spark, 0)
        assert second.daemon != first.daemon
        assert first.rate == second.rate == 3
        spark.stop()
