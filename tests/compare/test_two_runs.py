"""`firesteel-compare JOB`, on real jobs."""

import re

import pytest

from support.lines import at_least

SWITCH = "spark.sql.execution.pythonUDF.columnar.enabled"
TIMES = r"\d+\.\d\d s \d+\.\d\d s \d+\.\d\dx"
START = "from pyspark.sql import SparkSession\nspark = SparkSession.builder{}.getOrCreate()\n"


def test_it_reports_times_operators_and_writes(compare, rows_of, job, quick, tmp_path):
    out = tmp_path / "my table"
    done = compare(*quick, "--conf", f"{SWITCH}=false", job, out, "--conf", "two words")
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    assert done.stdout.count("arguments: ['--conf', 'two words']") == 2
    assert done.stderr.index("TWICE, WRITES INCLUDED") < done.stderr.index("Running Spark")

    rows = rows_of(done.stdout)
    assert rows.pop("stream broken") == (["failed", "failed"], [])
    assert all(re.match(TIMES, " ".join(figures)) for figures, _ in rows.values()), rows
    size = f"{sum(file.stat().st_size for file in out.glob('*.parquet')):,}"
    assert rows["write"][0][3:] == rows["The whole job"][0][3:] == ["1,500", "1,500", size, size]

    aggregate, window = ("ArrowAggregatePython", "ArrowWindowPython")
    if not at_least("4.1"):
        aggregate, window = ("AggregateInPandas", "WindowInPandas")
    plain = "ArrowEvalPython" if at_least("4.2") else "BatchEvalPython"
    notes = {title: notes for title, (_, notes) in rows.items() if notes}
    (of_rows,) = notes.pop("map of rows")
    assert of_rows.startswith("not by columns: MapInPandas through: its input is rows, since ")
    assert notes == {
        "write": [f"writes file:{out}", f"by columns: {plain} twice"],
        "groups": ["by columns: FlatMapGroupsInPandas same"],
        "aggregate": [f"by columns: {aggregate} mean"],
        "window": [f"by columns: {window} mean"],
        "map of a [2Jscan": ["by columns: MapInPandas through"],
        "iterate": [f"by columns: {plain} <lambda>"],
        "stream files": [f"by columns: {plain} twice"],
        "fill the cache": [f"by columns: {plain} twice"],
    }
    assert "read the cache" in rows
    assert done.stdout.count("stream files") == 1
    assert float(rows["iterate"][0][1][:-2]) >= 1, "its function sleeps for that long"
    assert "itself" not in done.stdout
    assert "DIFFERENT" not in done.stdout


@pytest.mark.slow
def test_it_says_when_the_runs_differ_or_the_job_sets_a_switch(compare, rows_of, quick, tmp_path):
    (tmp_path / "grow.py").write_text(
        START.format("")
        + f"""
import os
from pyspark.sql.functions import udf
spark.conf.set("{SWITCH}", "false")
again = os.path.exists("out")
if again:
    spark.range(1).show()
spark.range(5 + again).select(udf(str)("id").alias("s")).write.mode("append").json("out")
spark.sparkContext.parallelize("ab").saveAsTextFile(f"text-{{again}}")
"""
    )
    report = compare(*quick, "grow.py").stdout
    rows = rows_of(report)
    assert rows["json"][0][3:5] == ["5", "6"]
    assert f"set {SWITCH}=true" in rows["json"][1][1]
    assert rows["showString"][0][0] == "-"
    assert rows["Jobs outside queries"][0][3:5] == ["2", "2"]
    assert "DIFFERENT NUMBERS OF ROWS" in report
    assert f"The job sets {SWITCH} itself" in report


@pytest.mark.slow
def test_a_job_that_cannot_write_twice_keeps_its_first_output(compare, rows_of, quick, tmp_path):
    (tmp_path / "once.py").write_text(START.format("") + "spark.range(3).write.csv('out')")
    done = compare(*quick, "once.py")
    assert done.returncode == 1
    assert "the first run wrote that" in done.stderr
    assert rows_of(done.stdout)["The whole job"][0][1:4] == ["failed", "3", "0"]
    assert sorted("".join(f.read_text() for f in tmp_path.glob("out/*.csv")).split()) == [*"012"]


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("raise SystemExit(7)", 7, "it is not run again"),
        ("", 1, "wrote no event log"),
        pytest.param(
            START.format(".config('spark.eventLog.enabled', 'false')"),
            1,
            "sets spark.eventLog.enabled",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_first_run_that_is_of_no_use_is_the_last(compare, quick, tmp_path, code, status, message):
    (tmp_path / "job.py").write_text(f"print('ran')\n{code}")
    done = compare(*quick, "job.py")
    assert (done.returncode, done.stdout) == (status, "ran\n")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--deploy-mode", "cluster"], "Pass --deploy-mode client"),
        (["--remote", "sc://127.0.0.1:1"], "keeps its own event log"),
        (["--no-such-option"], "--no-such-option"),
        (["--only-report", "log"], "takes one event log"),
    ],
)
def test_bad_options_are_refused_before_the_job_runs(compare, tmp_path, options, message):
    (tmp_path / "job.py").write_text("print('ran')")
    done = compare(*options, "job.py")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "\tat " not in done.stderr


def test_the_help_says_that_the_job_runs_twice(compare):
    assert "RUNS TWICE, WRITES INCLUDED" in compare("--help").stdout
