"""`firesteel-compare --only-report`, on logs that stock Spark wrote."""

import gzip
import json
import re
import shutil
import subprocess

import pyarrow as pa
import pytest
from pyspark.sql import functions as F

from support.broadcasts import session
from support.lines import needs_connect
from support.servers import connect_server, environment_of

SUMMARY = r"in (\d+) of (\d+) queries: ([\d.]+) s, or (\d+)% of the application's ([\d.]+) s"


@pytest.fixture(scope="module")
def log(stock_home, job, quick, tmp_path_factory):
    """Rolling and compressed, as Spark 4 writes it by default."""
    folder = tmp_path_factory.mktemp("stock")
    conf = {"enabled": True, "dir": folder.as_uri(), "compress": True, "rolling.enabled": True}
    options = [f"--conf=spark.eventLog.{key}={value}" for key, value in conf.items()]
    # With this on, stock 4.2.0 hangs in a plain UDF over Parquet.
    options.append("--conf=spark.sql.execution.arrow.pythonUDF.columnarInput.enabled=false")
    command = [stock_home / "bin/spark-submit", *quick, *options, job, folder / "out"]
    subprocess.run(command, cwd=folder, env=environment_of(stock_home), check=True)
    (written,) = folder.glob("eventlog_v2_*")
    return written


@pytest.fixture(scope="module")
def events(log):
    (part,) = log.glob("events_*")
    return pa.input_stream(part, compression="zstd").read()


def test_it_lists_what_firesteel_would_take_and_its_share(compare, rows_of, log, events):
    done = compare("--only-report", log)
    assert done.returncode == 0, done.stderr
    rows = rows_of(done.stdout)
    assert rows.pop("map of rows")[1] == ["would leave MapInPandas through: its input is rows"]
    taken = {"write", "groups", "aggregate", "window", "map of a [2Jscan", "fill the cache"}
    taken |= {"iterate", "stream files"}
    assert set(rows) == taken
    assert all(notes[-1].startswith("would take ") for _, notes in rows.values())

    parsed = [json.loads(line) for line in events.splitlines()]
    start, end = (event["Timestamp"] for event in parsed if "ListenerApplication" in event["Event"])
    count, _, seconds, share, whole = map(float, re.search(SUMMARY, done.stdout).groups())
    assert count == len(taken)
    assert whole == pytest.approx((end - start) / 1000, abs=0.01)
    assert seconds == pytest.approx(sum(float(row[0][0][:-2]) for row in rows.values()), abs=0.05)
    assert share == pytest.approx(100 * seconds / whole, abs=1)


@pytest.mark.slow
@needs_connect
def test_a_connect_query_is_not_named_by_its_request(compare, rows_of, tmp_path, monkeypatch):
    # A Connect session would leave this set for the classic jobs of later tests.
    monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    (logs := tmp_path / "logs").mkdir()
    conf = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": logs.as_uri()}
    with connect_server(conf) as server, session(server.url) as spark:
        spark.range(3).select(F.udf(abs, "long")("id")).collect()
    assert set(rows_of(compare("--only-report", logs).stdout)) == {"Spark Connect"}


def test_a_log_as_people_save_it_gives_the_same_report(compare, log, events, tmp_path):
    saved = tmp_path / "saved: logs"
    shutil.copytree(log, saved / log.name)
    (saved / "app-1").write_bytes(events)
    (saved / "my log.json").write_bytes(b"\xef\xbb\xbf" + events.replace(b"\n", b"\r\n") + b"\r\n")
    (saved / "app-1.gz").write_bytes(gzip.compress(events))
    (saved / "README").write_text("Our logs")
    done = compare(f"--only-report={saved.name}")
    assert "README: it is no event log" in done.stderr
    reports = done.stdout
    one = reports[: len(reports) // 4]
    assert re.search(SUMMARY, one)
    assert reports == 4 * one
    download = shutil.make_archive(tmp_path / "eventLogs", "zip", log.parent, log.name)
    assert compare("--only-report", download).stdout == one


def test_an_unfinished_log_is_read_as_far_as_it_goes(compare, rows_of, events, tmp_path):
    cut = events[: events.index(b'"description":"aggregate"')]
    (tmp_path / "app.inprogress").write_bytes(cut)
    report = compare("--only-report", "app.inprogress").stdout
    assert "unfinished" in report
    assert set(rows_of(report)) == {"write", "groups"}

    (tmp_path / "app").write_bytes(cut)
    done = compare("--only-report", "app")
    assert (done.returncode, done.stdout) == (1, "")
    assert "app: it is damaged" in done.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("job.py", "is no event log"), ("absent", "does not exist"), ("empty", "no event log in")],
)
def test_what_is_no_log_is_named(compare, tmp_path, name, message):
    (tmp_path / "job.py").write_text("print('ran')")
    (tmp_path / "empty").mkdir()
    done = compare("--only-report", name)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(f"error: .*{message}", done.stderr)
    assert "\tat " not in done.stderr
