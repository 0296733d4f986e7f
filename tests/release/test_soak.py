"""Eight sessions use every feature while Python workers, an executor and clients are killed."""

import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil
import pytest

from support.lines import has

if not has("pipelines"):
    pytest.skip("this line lacks some of the features", allow_module_level=True)

from support.broadcasts import MIB, stored_files
from support.servers import connect_server, jcmd, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

SESSIONS = 8
KINDS_OF_QUERY = 8
STORM_SECONDS = 180
TRACKED = "-XX:NativeMemoryTracking=summary -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
CONF = {
    "spark.driver.extraJavaOptions": TRACKED,
    "spark.executor.extraJavaOptions": TRACKED,
    "spark.connect.session.manager.defaultSessionTimeout": "45s",
    "spark.connect.session.manager.maintenanceInterval": "2s",
    "spark.connect.execute.manager.detachedTimeout": "20s",
    "spark.connect.execute.manager.maintenanceInterval": "2s",
    "spark.python.daemon.sessionIdleTimeout": "1s",
    # Spark's record of past queries would otherwise grow for a thousand of them.
    "spark.sql.ui.retainedExecutions": "5",
    "spark.ui.retainedJobs": "5",
    "spark.ui.retainedStages": "5",
}
# What caches and thread pools may still gain after the first round.
SLACK = {"heap": 24 * MIB, "direct": 16 * MIB, "threads": 20, "disk": MIB}
# Spark's pools end a thread that has been idle for a minute.
POOLS_DRAIN_SECONDS = 70


class Clients:
    def __init__(self, url, folder):
        self.url, self.folder, self.seeds = url, folder, count()
        self.running = [self.start() for _ in range(SESSIONS)]

    def start(self):
        seed = f"{self.folder.name}-{next(self.seeds)}"
        program = Path(__file__).with_name("soak_client.py")
        path = os.pathsep.join([os.environ["PYTHONPATH"], str(program.parents[1])])
        with open(self.folder / f"{seed}.out", "w") as out:
            command = [sys.executable, program, self.url, self.folder, seed]
            return subprocess.Popen(command, stdout=out, env={**os.environ, "PYTHONPATH": path})

    def replace(self, index):
        self.running[index].kill()
        assert self.running[index].wait() == -9
        self.running[index] = self.start()

    def outcomes(self):
        files = self.folder.glob("*.out")
        return Counter(line for file in files for line in file.read_text().splitlines())


@contextmanager
def clients(url, folder):
    folder.mkdir()
    started = Clients(url, folder)
    try:
        yield started
        (folder / "stop").touch()
        assert [client.wait() for client in started.running] == [0] * SESSIONS
    finally:
        for client in started.running:
            client.kill()


def run_calmly(server, folder):
    with clients(server.url, folder) as calm:
        wait_for(lambda: calm.outcomes().total() >= SESSIONS, "the first results")
    assert all(line.endswith(" right") for line in calm.outcomes())


def descendants(server, word):
    found = []
    for process in psutil.Process(server.pid).children(recursive=True):
        with suppress(psutil.Error):
            if word in " ".join(process.cmdline()):
                found.append(process)
    return found


def kill_a_busy_worker(server):
    for worker in descendants(server, "pyspark.daemon"):
        with suppress(psutil.Error):
            if worker.status() == "running" and "pyspark.daemon" in worker.parent().cmdline():
                worker.kill()
                return True
    return False


def kill_an_executor(server):
    """Returns its folders, which Spark keeps until the application ends."""
    executor = descendants(server, "CoarseGrainedExecutorBackend")[0]
    folders = list(Path(executor.environ()["SPARK_EXECUTOR_DIRS"]).iterdir())
    executor.kill()
    return folders


def kib(pid, command, pattern):
    return 1024 * sum(map(int, re.findall(pattern, jcmd(pid, command))))


def threads(pid):
    return len(re.findall(r'^"', jcmd(pid, "Thread.print"), re.MULTILINE))


def usage(server, orphaned=()):
    used = {}
    executors = [each.pid for each in descendants(server, "CoarseGrainedExecutorBackend")]
    for role, pids in {"driver": [server.pid], "executor": executors}.items():
        for pid in pids:
            jcmd(pid, "GC.run")
        used[role, "heap"] = max(kib(p, "GC.heap_info", r"total \d+K, used (\d+)K") for p in pids)
        direct = r"Other \(reserved=\d+KB, committed=(\d+)KB"
        used[role, "direct"] = max(kib(p, "VM.native_memory", direct) for p in pids)
        used[role, "threads"] = max(map(threads, pids))
    files = stored_files(server).items()
    used["all", "disk"] = sum(n for f, n in files if not any(map(f.is_relative_to, orphaned)))
    return used


def settle(server):
    # A collection starts Spark's cleaner, whose work wakes the pools.
    jcmd(server.pid, "GC.run")
    time.sleep(POOLS_DRAIN_SECONDS)
    wait_for(lambda: not descendants(server, "pyspark.daemon"), "the Python daemons to end", 30)


def test_results_stay_right_and_resources_come_back(tmp_path):
    chance = random.Random(7)
    with connect_server(CONF, "local-cluster[2,1,1024]") as server:
        run_calmly(server, tmp_path / "warm")
        settle(server)
        start = usage(server)

        kills, orphaned = Counter(), []
        with clients(server.url, tmp_path / "storm") as storm:
            began = time.monotonic()
            while (elapsed := time.monotonic() - began) < STORM_SECONDS:
                time.sleep(0.2)
                if kills["workers"] < elapsed // 8:
                    kills["workers"] += kill_a_busy_worker(server)
                if kills["clients"] < elapsed // 40:
                    storm.replace(chance.randrange(SESSIONS))
                    kills["clients"] += 1
                if not orphaned and elapsed > STORM_SECONDS / 3:
                    orphaned = kill_an_executor(server)

        outcomes = storm.outcomes()
        print(f"kills: {dict(kills)}\noutcomes: {dict(outcomes)}\nstart: {start}")
        assert not [line for line in outcomes if line.endswith(" wrong")]
        right = [count for line, count in outcomes.items() if line.endswith(" right")]
        assert len(right) == KINDS_OF_QUERY
        assert min(right) >= SESSIONS
        assert kills["workers"] >= 5

        run_calmly(server, tmp_path / "calm")
        settle(server)

        def is_back():
            end = usage(server, orphaned)
            print(f"end: {end}")
            return all(end[key] <= start[key] + SLACK[key[1]] for key in start)

        wait_for(is_back, "resources to return to their start", seconds=75)
